// A short message that goes away by itself.
let timer;

export function toast(message, { problem = false } = {}) {
  const element = document.getElementById("toast");
  element.textContent = message;
  element.className = problem ? "shown failed" : "shown";
  clearTimeout(timer);
  timer = setTimeout(() => (element.className = ""), problem ? 12000 : 2500);
}

export const complain = (message) => toast(String(message), { problem: true });
