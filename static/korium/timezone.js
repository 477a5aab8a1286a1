// Sends the browser's time zone with the search and filter forms, so that "yesterday" and a date mean the reader's day.
"use strict";

for (const field of document.querySelectorAll("input[type=hidden][name=timezone]")) {
  field.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
}
