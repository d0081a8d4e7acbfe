// What the tables need of the browser.
window.dashAgGridComponentFunctions = {
  Link: ({ value, data }) => React.createElement("a", { href: data.link, className: "row-link" }, value),
};

export const withFilter = (text, options) => ({ ...options, quickFilterText: text });
