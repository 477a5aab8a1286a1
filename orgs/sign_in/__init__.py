"""Signing in and resetting passwords with django-allauth. There is no open sign-up."""
