const search = document.querySelector("search");
const input = search.querySelector("input");
const cards = [...document.querySelectorAll("article")];

function filter() {
  const words = input.value.toLowerCase().split(/\s+/);
  let shown = 0;
  for (const card of cards) {
    const text = card.dataset.words.toLowerCase();
    card.hidden = !words.every((word) => text.includes(word));
    if (!card.hidden) shown++;
  }
  search.querySelector("span").textContent = `${shown} of ${cards.length}`;
}
input.addEventListener("input", filter);
search.hidden = cards.length === 0;
filter();

// A page served over plain HTTP has no clipboard; a click still selects a command.
for (const command of navigator.clipboard ? document.querySelectorAll(".command") : []) {
  const button = command.appendChild(document.createElement("button"));
  button.textContent = "Copy";
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(command.querySelector("code").textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
}
