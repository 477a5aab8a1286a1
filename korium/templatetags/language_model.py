from django import template

from memories.llm.setting import read_language_model

register = template.Library()
register.simple_tag(read_language_model)
