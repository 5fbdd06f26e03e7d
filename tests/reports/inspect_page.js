// Uses the report as a reader would, and replaces it with what was found.
/* global pageWidth, fitTables */
'use strict';

function hasTooltip(chart) {
  const box = document.getElementById('tooltip');
  box.hidden = true;
  const mark = [...chart.querySelectorAll('.role-mark > path')].pop();
  for (const type of ['mouseover', 'mousemove']) mark.dispatchEvent(new MouseEvent(type, {bubbles: true}));
  return !box.hidden && /\d/.test(box.textContent);
}

function isPainted(canvas) {
  const bytes = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data;
  return new Set(bytes).size > 1;
}

document.body.style.width = `${pageWidth}px`;
window.chartsDrawn.then(() => {
  const charts = [...document.querySelectorAll('.chart')];
  const overview = document.querySelector('.chart.claims');
  const answer = overview ? [overview, overview.nextElementSibling] : [];
  const foldedHeight = document.body.scrollHeight;
  const answerBottom = Math.max(0, ...answer.map((part) => part.getBoundingClientRect().bottom));
  const links = [...document.querySelectorAll('a[href^="#"]')];
  const toClaim = links.find((link) => link.hash.startsWith('#claim'));
  if (toClaim) toClaim.click();
  const linkUnfolds = Boolean(toClaim) && document.querySelector(toClaim.hash).closest('details').open;
  document.querySelectorAll('details').forEach((part) => (part.open = true));
  fitTables(document);
  const found = {
    claims_drawn: overview ? overview.querySelectorAll('.mark-symbol.role-mark > path').length : 0,
    answer_bottom: answerBottom,
    screen_height: window.innerHeight,
    folded_height: foldedHeight,
    dead_links: links.filter((link) => !document.querySelector(link.hash)).length,
    link_unfolds: linkUnfolds,
    cut_tables: [...document.querySelectorAll('.frame')].filter((frame) => frame.scrollWidth > frame.clientWidth).length,
    title: document.title,
    images: document.images.length,
    charts: charts.length,
    kinds: [...new Set(charts.map((chart) => JSON.parse(chart.dataset.chart).kind))],
    drawn: charts.filter((chart) => chart.querySelector('.role-mark > path') && !/NaN/.test(chart.innerHTML)).length,
    with_tooltip: charts.filter(hasTooltip).length,
    with_download: charts.filter((chart) => chart.querySelector('a[download$=".svg"][href^="blob:"]')).length,
    pictures: [...document.querySelectorAll('canvas')].filter(isPainted).length,
    width: document.body.scrollWidth,
  };
  document.body.replaceChildren(Object.assign(document.createElement('output'), {textContent: JSON.stringify(found)}));
});
