// Searching and sorting the table of categories.
const table = document.querySelector("#categories table");
const rows = [...table.tBodies[0].rows].map((row) => ({ row, text: row.textContent.toLowerCase() }));

document.querySelector("#search").addEventListener("input", ({ target }) => {
  const words = target.value.toLowerCase().split(" ");
  for (const { row, text } of rows) row.hidden = !words.every((word) => text.includes(word));
  document.querySelector("#found").textContent = `${rows.filter(({ row }) => !row.hidden).length} found.`;
});

for (const heading of table.tHead.rows[0].cells) {
  const button = Object.assign(document.createElement("button"), { textContent: heading.textContent });
  heading.replaceChildren(button);
  button.addEventListener("click", () => {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    const cell = ({ row }) => row.cells[heading.cellIndex].textContent;
    const number = (entry) => Number(cell(entry).replaceAll(",", "")) || 0;
    const isNumeric = heading.classList.contains("number");
    rows.sort((a, b) => sign * (isNumeric ? number(a) - number(b) : cell(a).localeCompare(cell(b))));
    for (const { row } of rows) table.tBodies[0].append(row);
    for (const other of heading.parentNode.cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
  });
}
