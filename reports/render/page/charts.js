// Draws the report's charts with Vega, and its pictures.
//
// A chart is {kind, title, unit, axis, x_axis, limit, markers, points}. A point has a `value`, and as its kind needs: a `group`,
// which is a row; a `series`, which is a colour; `x`; the interval `low` to `high`; the quartiles `first` and `third`;
// its own `tip`; and a `link` to an anchor.
// Users' text reaches Vega only as data, never as an expression.
/* global vega */
'use strict';

// Okabe and Ito's, which the colour-blind can tell apart. Shapes and dashes repeat the distinction.
const colours = ['#0072b2', '#e69f00', '#009e73', '#cc79a7', '#56b4e9', '#d55e00', '#000000', '#999999'];
const shapes = ['circle', 'square', 'triangle-up', 'diamond', 'cross', 'triangle-down', 'triangle-right', 'triangle-left', 'diamond'];
const dashes = [[1, 0], [6, 3], [2, 2], [8, 3, 2, 3], [10, 4]];

const figure = (value) => Number(value.toPrecision(3)).toLocaleString('en', {maximumSignificantDigits: 3});

function seconds(value) {
  if (value >= 1 || value === 0) return `${figure(value)} s`;
  return value >= 1e-3 ? `${figure(value * 1e3)} ms` : `${figure(value * 1e6)} µs`;
}
vega.expressionFunction('inSeconds', seconds);

const distinct = (chart, key) => [...new Set(chart.points.map((point) => point[key]))];
const field = (scale, name) => ({scale, field: name});
const colour = field('colour', 'series');
const middle = {scale: 'y', field: 'group', band: 0.5};

function tip(chart, point) {
  const show = chart.unit === 's' ? seconds : figure;
  const lines = [point.group, point.series, point.x === undefined ? undefined : `${chart.x_axis}: ${figure(point.x)}`];
  lines.push(show(point.value) + (point.low === undefined ? '' : ` (${show(point.low)} to ${show(point.high)})`));
  return lines.filter((line) => line !== undefined).join('\n');
}

const mark = (type, encoding, data = 'points') => ({type, from: {data}, encode: {update: {tooltip: {field: 'tip'}, ...encoding}}});
const interval = (y, stroke) => mark('rule', {x: field('x', 'low'), x2: field('x', 'high'), y, stroke}, 'bounded');
const symbol = (x, y, size) => mark('symbol', {x, y, fill: colour, shape: field('shape', 'series'), size: {value: size}});

function useDecades(chart, spec) {
  Object.assign(spec.scales[0], {type: 'log', zero: false, domain: {data: 'points', field: 'value'}, clamp: true});
  const values = chart.points.map((point) => Math.log10(point.value));
  const lowest = Math.floor(Math.min(...values));
  const decades = Math.ceil(Math.max(...values)) - lowest;
  Object.assign(spec.axes[0], {values: Array.from({length: decades + 1}, (_, k) => 10 ** (lowest + k)), tickCount: undefined});
}

// Each kind gives its marks, and may change the scales and axes, which start as rows of groups against values.
const kinds = {
  bars: () => [
    mark('rect', {x: {scale: 'x', value: 0}, x2: field('x', 'value'), y: field('y', 'group'), height: {scale: 'y', band: 1}, fill: colour}),
    interval(middle, {value: '#000'})],

  stages(chart, spec) {
    // Totals far apart would leave most bars unseen, so those are shown as shares.
    const totals = new Map();
    for (const point of chart.points) {
      point.start = totals.get(point.group) || 0;
      point.end = point.start + point.value;
      totals.set(point.group, point.end);
    }
    const asShares = Math.max(...totals.values()) > 20 * Math.min(...totals.values());
    for (const point of asShares ? chart.points : []) {
      const total = totals.get(point.group);
      Object.assign(point, {start: point.start / total, end: point.end / total, group: `${point.group}: ${seconds(total)}`});
    }
    spec.scales[0].domain = {data: 'points', field: 'end'};
    spec.legends[0] = {...spec.legends[0], shape: undefined, symbolType: 'square'};
    if (asShares) Object.assign(spec.axes[0], {format: '%', encode: undefined, title: 'share of the time'});
    return [mark('rect', {x: field('x', 'start'), x2: field('x', 'end'), y: field('y', 'group'),
      height: {scale: 'y', band: 1}, fill: colour, stroke: {value: '#fff'}})];
  },

  dots(chart, spec) {
    useDecades(chart, spec);
    spec.axes[1].grid = true;
    return [interval(middle, colour), symbol(field('x', 'value'), middle, 80)];
  },

  boxes(chart, spec) {
    const medians = distinct(chart, 'value');
    spec.scales[0].zero = false;
    if (Math.max(...medians) > 10 * Math.min(...medians)) useDecades(chart, spec);
    const across = {y: field('y', 'group'), height: {scale: 'y', band: 1}};
    return [interval(middle, {value: '#000'}),
      mark('rect', {...across, x: field('x', 'first'), x2: field('x', 'third'), fill: {value: colours[4]}, stroke: {value: '#000'}}),
      mark('rect', {...across, xc: field('x', 'value'), width: {value: 2}, fill: {value: '#000'}})];
  },

  spread(chart, spec) {
    Object.assign(spec.scales[0], {zero: false, domain: [0.9, chart.limit * 1.05]});
    for (const {value} of chart.points) spec.scales[0].domain = [Math.min(spec.scales[0].domain[0], value), Math.max(spec.scales[0].domain[1], value)];
    spec.legends = [];
    const slow = (yes, no) => [{test: `datum.value > ${Number(chart.limit)}`, value: yes}, {value: no}];
    return [{type: 'rule', encode: {update: {x: {scale: 'x', value: chart.limit}, y: {value: 0}, y2: {signal: 'height'}, strokeDash: {value: [4, 3]}}}},
      mark('symbol', {x: field('x', 'value'), y: middle, fill: slow(colours[5], colours[0]), shape: slow('diamond', 'circle'),
        fillOpacity: slow(1, 0.4), size: slow(110, 50)})];
  },

  // `x` is the published effect and `value` the measured one, each as a factor. A claim with no `x` stands in a strip at
  // the left. `series` is the verdict, and `group` the paper.
  claims(chart, spec) {
    const verdicts = {reproduced: '#009e73', larger: '#0072b2', smaller: '#e69f00', vanished: '#cc79a7', reversed: '#d55e00',
      inconclusive: '#222222', moot: '#999999'};
    const shown = Object.keys(verdicts).filter((verdict) => distinct(chart, 'series').includes(verdict));
    const unsized = chart.points.filter((point) => point.x === undefined).sort((a, b) => a.value - b.value);
    const sized = chart.points.filter((point) => point.x !== undefined).map((point) => point.x);
    const strip = unsized.length > 0 ? 0.22 : 0;
    unsized.forEach((point, k) => (point.across = strip * (0.1 + 0.8 * (((k * 3) % 7) / 6))));
    const values = chart.points.flatMap((point) => [point.value, point.low || 1, point.high || 1]);
    const [left, right] = [Math.min(1, ...sized) / 1.08, Math.max(2, ...sized) * 1.15];
    const [bottom, top] = [Math.min(0.8, ...values) / 1.3, Math.max(right, ...values) * 1.3];
    const ticks = (low, high, steps) => Array.from({length: 25}, (_, k) => steps.map((step) => Number((step * 10 ** (k - 12)).toPrecision(2))))
        .flat().filter((value) => value >= low && value <= high);
    const times = {labels: {update: {text: {signal: 'datum.value + "×"'}}}};
    const along = (share) => ({signal: `width * ${share}`});
    spec.height = Math.max(300, Math.min(window.innerHeight - 330, 520));
    spec.scales = [
      {name: 'x', type: 'log', domain: [left, right], range: [along(strip), along(1)]},
      {name: 'y', type: 'log', domain: [bottom, top], range: 'height'},
      {name: 'colour', type: 'ordinal', domain: shown, range: shown.map((verdict) => verdicts[verdict])},
      {name: 'shape', type: 'ordinal', domain: {data: 'points', field: 'group'}, range: shapes}];
    spec.axes = [
      {scale: 'x', orient: 'bottom', title: 'published effect', values: ticks(left, right, right > 100 ? [1] : [1, 2, 5]), grid: true, encode: times},
      {scale: 'y', orient: 'left', title: 'measured effect; above 1× is as claimed', values: ticks(bottom, top, top / bottom > 100 ? [1] : [1, 2, 5]),
        grid: true, encode: times}];
    const legend = {orient: 'bottom', direction: 'horizontal', symbolStrokeWidth: 0, columns: spec.width > 600 ? 7 : 2};
    spec.legends = [{...legend, fill: 'colour', columns: spec.width > 600 ? 7 : 3}, {...legend, shape: 'shape', symbolFillColor: '#555'}];
    spec.config.legend.layout = {bottom: {direction: 'vertical', margin: 4, offset: 8}};
    const guide = (type, encoding) => ({type, interactive: false, encode: {update: encoding}});
    const at = (scale, value) => ({scale, value});
    const words = (text, encoding) => guide('text', {text: {value: text}, fontSize: {value: 11}, fill: {value: '#59626b'}, ...encoding});
    const x = [{test: 'isValid(datum.x)', scale: 'x', field: 'x'}, {signal: 'width * datum.across'}];
    return [
      guide('rect', {x: {value: 0}, x2: along(strip), y: {value: 0}, y2: {signal: 'height'}, fill: {value: '#1c2b3a'}, fillOpacity: {value: 0.05}}),
      words(strip > 0 ? 'no figure' : '', {x: along(strip * 0.35), y: {signal: 'height + 15'}, align: {value: 'center'}}),
      guide('rule', {x: {value: 0}, x2: along(1), y: at('y', 1), stroke: {value: '#59626b'}}),
      words('no effect', {x: along(1), y: at('y', 1), dy: {value: 13}, align: {value: 'right'}}),
      guide('rule', {x: at('x', left), y: at('y', left), x2: at('x', right), y2: at('y', right), stroke: {value: verdicts.reproduced}, strokeDash: {value: [5, 3]}}),
      words('as published', {x: along(1), y: at('y', right), dy: {value: 28}, align: {value: 'right'}}),
      mark('rule', {x, y: field('y', 'low'), y2: field('y', 'high'), stroke: colour, strokeWidth: {value: 1.5}}, 'bounded'),
      mark('symbol', {x, y: field('y', 'value'), fill: colour, fillOpacity: {value: 0.85}, stroke: {value: '#fff'}, strokeWidth: {value: 0.5},
        shape: field('shape', 'group'), size: {value: 95}, cursor: {value: 'pointer'}})];
  },

  lines(chart, spec) {
    const xs = distinct(chart, 'x');
    const wide = Math.min(...xs) > 0 && xs[xs.length - 1] - xs[xs.length - 2] > 20 * (xs[1] - xs[0]);
    spec.height = 220;
    spec.scales[0] = {name: 'x', type: wide ? 'log' : 'linear', zero: false, range: 'width', domain: {data: 'points', field: 'x'}};
    spec.scales[1] = {name: 'y', type: 'linear', nice: true, range: 'height', domain: {data: 'points', fields: ['value', 'low', 'high']}};
    // Curves that each keep to their own order of magnitude need a logarithmic axis.
    const tops = distinct(chart, 'series').map((name) => Math.max(...chart.points.filter((point) => point.series === name).map((point) => point.value)));
    if (Math.max(...tops) > 20 * Math.min(...tops) && chart.points.every((point) => Math.min(point.value, point.low || Infinity) > 0)) spec.scales[1].type = 'log';
    spec.axes = [{scale: 'x', orient: 'bottom', title: chart.x_axis, tickCount: 6, labelOverlap: true},
      {scale: 'y', orient: 'left', title: chart.axis, grid: true, tickCount: 5}];
    const [x, y] = [field('x', 'x'), field('y', 'value')];
    return [mark('rule', {x, y: field('y', 'low'), y2: field('y', 'high'), stroke: colour}, 'bounded'),
      {type: 'group', from: {facet: {name: 'curve', data: 'points', groupby: 'series'}},
        marks: [mark('line', {x, y, stroke: colour, strokeDash: field('dash', 'series'), strokeWidth: {value: 1.5}}, 'curve')]},
      symbol(x, y, xs.length > 40 ? 12 : 45)];
  },

  // `x` is the number of a run, and each marker is a step between two runs.
  history(chart, spec) {
    const marks = kinds.lines(chart, spec);
    const values = distinct(chart, 'value');
    const isWide = Math.max(...values) > 5 * Math.min(...values);
    Object.assign(spec.scales[0], {type: 'linear', padding: 10});
    Object.assign(spec.scales[1], isWide ? {type: 'log', zero: false, nice: false, padding: 12} : {type: 'linear'});
    Object.assign(spec.axes[0], {tickMinStep: 1, tickCount: 10, format: 'd'});
    Object.assign(spec.axes[1], {labelOverlap: true, encode: {labels: {update: {text: {signal: 'inSeconds(datum.value)'}}}}});
    spec.data.push({name: 'steps', values: (chart.markers || []).map(({at, label}) => ({at, tip: label}))});
    return [mark('rule', {x: field('x', 'at'), y: {value: 0}, y2: {signal: 'height'}, stroke: {value: colours[5]},
      strokeWidth: {value: 4}, strokeOpacity: {value: 0.4}}, 'steps'), ...marks];
  },

  // `x` is the operations for each byte, `limit` the bandwidth, and each marker a peak rate of arithmetic. A point with no
  // `x` has its bandwidth as its value, and stands in a strip at the left. `group` is "tuned" or "other".
  roofline(chart, spec) {
    const placed = chart.points.filter((point) => point.x !== undefined);
    const unplaced = chart.points.filter((point) => point.x === undefined);
    const strip = unplaced.length > 0 ? 0.2 : 0;
    const columns = [...new Set(unplaced.map((point) => point.series))];
    for (const point of unplaced) point.across = (strip * (columns.indexOf(point.series) + 0.5)) / (columns.length + 0.5);
    const peaks = chart.markers.map(({at}) => at);
    const xs = [...placed.map((point) => point.x), ...peaks.map((peak) => peak / chart.limit)];
    const [left, right] = [Math.min(1, ...xs) / 2, Math.max(...xs) * 3];
    const values = [...distinct(chart, 'value'), ...peaks, left * chart.limit];
    const [bottom, top] = [Math.min(...values) / 2, Math.max(...values) * 2];
    const decades = (low, high) => Array.from({length: 25}, (_, k) => Number(`1e${k - 12}`)).filter((value) => value >= low && value <= high);
    const along = (share) => ({signal: `width * ${share}`});
    spec.height = 320;
    spec.scales = [
      {name: 'x', type: 'log', domain: [left, right], range: [along(strip), along(1)]},
      {name: 'y', type: 'log', domain: [bottom, top], range: 'height'},
      {name: 'colour', type: 'ordinal', domain: {data: 'points', field: 'series'}, range: colours},
      {name: 'shape', type: 'ordinal', domain: {data: 'points', field: 'series'}, range: shapes}];
    spec.axes = [
      {scale: 'x', orient: 'bottom', title: chart.x_axis, values: decades(left, right), format: '~r', grid: true},
      {scale: 'y', orient: 'left', title: chart.axis + (strip > 0 ? '; in the strip, GB/s' : ''), values: decades(bottom, top), format: ',~r', grid: true}];
    spec.data.push({name: 'peaks', values: chart.markers.map(({at, label}) => ({at, label, ridge: at / chart.limit, tip: `${label}: ${figure(at)} GFLOP/s`}))});
    const guide = (type, encoding) => ({type, interactive: false, encode: {update: encoding}});
    const roof = {stroke: {value: '#59626b'}, strokeWidth: {value: 2}};
    const words = {fontSize: {value: 11}, fill: {value: '#59626b'}};
    const isTuned = (yes, no) => [{test: 'datum.group === "tuned"', value: yes}, {value: no}];
    return [
      guide('rect', {x: {value: 0}, x2: along(strip), y: {value: 0}, y2: {signal: 'height'}, fill: {value: '#1c2b3a'}, fillOpacity: {value: 0.05}}),
      guide('rule', {...roof, x: {value: 0}, x2: along(strip), y: {scale: 'y', value: chart.limit}}),
      guide('text', {...words, text: {value: strip > 0 ? 'no arithmetic' : ''}, x: along(strip * 0.4), y: {signal: 'height + 15'}, align: {value: 'center'}}),
      guide('text', {...words, text: {value: 'The tuned variants have the large marks.'}, x: along(strip), dx: {value: 6}, y: {value: 12}}),
      mark('rule', {...roof, x: {scale: 'x', value: left}, y: {scale: 'y', value: left * chart.limit}, x2: field('x', 'ridge'), y2: field('y', 'at')}, 'peaks'),
      mark('rule', {...roof, x: field('x', 'ridge'), x2: along(1), y: field('y', 'at')}, 'peaks'),
      mark('text', {...words, text: {field: 'label'}, x: along(1), y: field('y', 'at'), align: {value: 'right'},
        dy: [{test: 'datum.label === "fp64"', value: 13}, {value: -4}]}, 'peaks'),
      mark('symbol', {x: [{test: 'isValid(datum.x)', scale: 'x', field: 'x'}, {signal: 'width * datum.across'}], y: field('y', 'value'),
        fill: colour, shape: field('shape', 'series'), size: isTuned(150, 50), fillOpacity: isTuned(1, 0.7)})];
  },
};

function specOf(chart, width) {
  for (const point of chart.points) point.tip = point.tip || tip(chart, point);
  const longest = Math.max(...distinct(chart, 'series').map((name) => String(name).length));
  const bySeries = (name, range) => ({name, type: 'ordinal', domain: {data: 'points', field: 'series'}, range});
  const spec = {
    width,
    height: 26 * distinct(chart, 'group').length,
    autosize: {type: 'fit-x', contains: 'padding'},
    padding: 4,
    background: '#fff',
    config: {axis: {labelFontSize: 11, titleFontWeight: 'normal', gridColor: '#e4e7ea'}, legend: {labelFontSize: 11}},
    data: [{name: 'points', values: chart.points},
      {name: 'bounded', source: 'points', transform: [{type: 'filter', expr: 'isValid(datum.low)'}]}],
    scales: [{name: 'x', type: 'linear', nice: true, range: 'width', domain: {data: 'points', fields: ['value', 'low', 'high']}},
      {name: 'y', type: 'band', padding: 0.25, range: 'height', domain: {data: 'points', field: 'group'}},
      bySeries('colour', colours), bySeries('shape', shapes), bySeries('dash', dashes)],
    axes: [{scale: 'x', orient: 'bottom', grid: true, tickCount: 5, labelOverlap: true, labelFlush: true, labelSeparation: 6, title: chart.axis,
      encode: chart.unit === 's' ? {labels: {update: {text: {signal: 'inSeconds(datum.value)'}}}} : undefined},
    {scale: 'y', orient: 'left', labelLimit: 0.4 * width, ticks: false, labelPadding: 5}],
    legends: [{fill: 'colour', shape: 'shape', orient: 'bottom', direction: 'horizontal', columns: Math.max(1, Math.floor(width / (longest > 22 ? 260 : 175))),
      symbolStrokeWidth: 0, labelLimit: 240}],
  };
  const hasLegend = distinct(chart, 'series').length > 1 || chart.kind === 'claims';
  spec.marks = kinds[chart.kind](chart, spec);
  if (!hasLegend) spec.legends = [];
  return spec;
}

function showTooltip(handler, event, item, text) {
  const box = document.getElementById('tooltip');
  box.hidden = !text;
  box.textContent = text || '';
  box.style.left = `${Math.max(0, Math.min(event.clientX + 12, window.innerWidth - box.offsetWidth - 8))}px`;
  box.style.top = `${event.clientY + 14}px`;
}

async function drawChart(element) {
  const chart = JSON.parse(element.dataset.chart);
  const add = (parent, tag, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));
  const caption = add(element, 'figcaption');
  add(caption, 'span', {textContent: chart.title});
  const link = add(caption, 'a', {textContent: 'Save as SVG', download: `${chart.title.replace(/\W+/g, '-').slice(0, 60)}.svg`});
  // A chart in a folded section has no width yet.
  const width = element.clientWidth || document.querySelector('main').clientWidth - 48;
  const view = new vega.View(vega.parse(specOf(chart, Math.min(width, 736))),
      {renderer: 'svg', container: add(element, 'div'), hover: true, tooltip: showTooltip});
  view.addEventListener('click', (event, item) => {
    if (item && item.datum && item.datum.link) window.location.hash = item.datum.link;
  });
  await view.runAsync();
  link.href = URL.createObjectURL(new Blob([await view.toSVG()], {type: 'image/svg+xml'}));
}

function drawPicture(canvas) {
  const image = new ImageData(canvas.width, canvas.height);
  canvas.dataset.grey.match(/../g).forEach((digits, k) => {
    const grey = parseInt(digits, 16);
    image.data.set([grey, grey, grey, 255], 4 * k);
  });
  canvas.getContext('2d').putImageData(image, 0, 0);
}

document.querySelectorAll('canvas[data-grey]').forEach(drawPicture);
window.chartsDrawn = Promise.all([...document.querySelectorAll('.chart')].map(drawChart));
