// A form sends a file's name and bytes but not its time, which dates a document that states no date.
const file = document.getElementById("file");
const sendTime = () => {
  document.getElementById("modified").value = file.files[0]?.lastModified ?? "";
};
file.addEventListener("change", sendTime);
// After Back, the browser restores the chosen file without a change event.
file.form.addEventListener("submit", sendTime);
