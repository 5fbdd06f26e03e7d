// Unfolds the section that a link leads into, and keeps every table within the width of the page.
'use strict';

// A table that is too wide is shown as a card for each row, so that nothing is cut off.
function fitTables(within) {
  for (const frame of within.querySelectorAll('.frame')) {
    frame.classList.remove('cards');
    frame.classList.toggle('cards', frame.scrollWidth > frame.clientWidth);
  }
}

function reveal(anchor) {
  const target = document.getElementById(anchor.slice(1));
  if (!target) return;
  for (let part = target.closest('details'); part; part = part.parentElement.closest('details')) part.open = true;
  fitTables(document);
  target.scrollIntoView();
}

document.addEventListener('toggle', (event) => fitTables(event.target), true);
document.addEventListener('click', (event) => {
  const link = event.target.closest('a[href^="#"]');
  if (link) reveal(link.hash);
});
window.addEventListener('hashchange', () => reveal(window.location.hash));
window.addEventListener('resize', () => fitTables(document));
window.addEventListener('beforeprint', () => document.querySelectorAll('details').forEach((part) => (part.open = true)));
fitTables(document);
window.chartsDrawn.then(() => reveal(window.location.hash));
