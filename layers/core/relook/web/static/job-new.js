// The choice "Before and after" is no template, so it is sent as the field `simple`.

const choice = document.getElementById("simple");
choice.form.addEventListener("submit", () => (choice.form.elements.simple.checked = choice.checked));
