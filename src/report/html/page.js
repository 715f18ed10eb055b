"use strict";
const filters = document.getElementById("filters");
const theme = document.getElementById("theme");
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function applyFilters() {
  const chosen = all("select", filters).filter((select) => select.value);
  // What belongs to no case, such as a fault in Chart.yaml, holds in every case.
  const matches = (element, { name, value }) => !element.dataset[name] || element.dataset[name].split(" ").includes(value);
  for (const element of all("[data-chart], [data-severity]")) {
    element.hidden = !chosen.every((select) => matches(element, select));
  }
  for (const group of all(".group")) {
    group.hidden = all(".item", group).every((item) => item.hidden);
  }
  const items = all(".item");
  const shown = items.filter((item) => !item.closest("[hidden]")).length;
  filters.querySelector("output").value = chosen.length && items.length ? `${shown} of ${items.length} shown` : "";
}

filters.addEventListener("change", applyFilters);
theme.addEventListener("click", () => {
  const style = document.documentElement.style;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});
theme.hidden = false;
filters.hidden = all(".item").length === 0 && filters.elements.chart.length <= 2;
