// The choice "Before and after" is no template, so it is sent as the field `simple`.

const choice = document.getElementById("before-and-after");
choice.form.addEventListener("submit", () => (choice.form.elements.simple.checked = choice.checked));
