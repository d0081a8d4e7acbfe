// The corner of a file that is being imported, as a plain table: a grid takes ten times as long to draw.
const TEXT_WIDTH = 140;

function add(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

export function draw(element, { roles, texts, numbers }) {
  const table = document.createElement("table");
  const columns = add(table, "colgroup");
  const head = table.createTHead();
  const [kinds, titles] = [head.insertRow(), head.insertRow()];
  roles.forEach(([role, names], place) => {
    const numeric = place === roles.length - 1;
    if (names.length) add(add(kinds, "th", { colSpan: names.length }), "span", { textContent: role, title: role });
    for (const name of names) {
      add(titles, "th", { textContent: name, title: name, className: numeric ? "number" : "" });
      add(columns, "col").width = numeric ? Math.min(Math.max(104, 28 + 7 * name.length), 170) : TEXT_WIDTH;
    }
  });
  const body = table.createTBody();
  texts.forEach((cells, place) => {
    const row = body.insertRow();
    for (const textContent of cells) add(row, "td", { textContent, title: textContent });
    for (const textContent of numbers[place]) add(row, "td", { textContent, className: textContent ? "number" : "gap" });
  });
  element.tabIndex = 0;
  element.replaceChildren(table);
}
