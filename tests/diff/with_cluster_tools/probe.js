{
  const one = (selector) => document.querySelector(selector);
  const badges = () => [...document.querySelectorAll(".item .badge")].filter((badge) => badge.checkVisibility()).map((badge) => badge.textContent);
  const filtered = (name, label) => {
    const select = one(`select[name=${name}]`);
    const choose = (text) => {
      select.value = [...select.options].find((option) => option.text === text).value;
      select.dispatchEvent(new Event("change", { bubbles: true }));
      return badges();
    };
    return [choose(label), choose("all")][0];
  };
  const aroundClick = (control, look) => [look(), (control.click(), look())];
  const colour = (selector) => getComputedStyle(one(selector)).backgroundColor;
  const diff = one(".item:has(.hunk)");

  document.title = JSON.stringify({
    all: badges(),
    errors: filtered("severity", "error"),
    inDefaultCase: filtered("cases", "default"),
    images: document.images.length,
    diffVisible: aroundClick(diff.querySelector("summary"), () => diff.querySelector(".hunk").checkVisibility()),
    lostAndGainedDiffer: colour("td .lost") !== colour("td .gained"),
    isDark: aroundClick(one("#theme"), () => colour("html").match(/\d+/)[0] < 128),
  });
}
