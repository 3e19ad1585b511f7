// The figures of episodes. A view is the frames from `begin` to `end`, between two pixels.

const alarm = '#e0364f';
const recordedColour = '#0a78e0';
const thresholdColour = '#e06a10';
const leastWidth = 2;

function viewOf(begin, end, left, right) {
  const scale = (right - left) / (end - begin);
  return {begin, end, left, right, scale, x: frame => left + (frame - begin) * scale};
}

// A visit too short to see gets a whole column, which it shares with any other that is.
function drawLane(drawing, data, actions, view, height) {
  const [wide, narrow, columns] = [new Map(), new Map(), new Map()];
  const add = (paths, action, box) => paths.set(action, (paths.get(action) ?? '') + box);
  const last = Math.floor((view.right - view.left) / leastWidth) - 1;
  for (let first = view.begin, end = first; first < view.end; first = end) {
    while (end < view.end && actions[end] === actions[first]) end++;
    if (actions[first] < 0) continue;
    if ((end - first) * view.scale >= leastWidth) {
      add(wide, actions[first], boxPath(view.x(first), drawing.y, (end - first) * view.scale, height));
    } else {
      const column = Math.min(last, Math.floor((view.x((first + end) / 2) - view.left) / leastWidth));
      if (!columns.has(column)) columns.set(column, new Set());
      columns.get(column).add(actions[first]);
    }
  }
  for (const [column, present] of columns) {
    const part = height / present.size;
    [...present].sort((a, b) => a - b).forEach((action, i) =>
      add(narrow, action, boxPath(view.left + column * leastWidth, drawing.y + i * part, leastWidth, part)));
  }
  drawing.area(boxPath(view.left, drawing.y, view.right - view.left, height), ink, 0.06);
  for (const [action, d] of [...wide, ...narrow])
    drawing.area(d, data.actions[action].colour).setAttribute('class', 'visits');
  drawing.y += height;
}

function disagreementsPath({starts, ends}, view, top, height) {
  let [d, reached] = ['', -Infinity];
  for (let i = placeAfter(ends, view.begin); starts[i] < view.end; i++) {
    const left = Math.max(view.x(Math.max(starts[i], view.begin)), reached);
    const right = view.x(Math.min(ends[i], view.end));
    if (right <= reached) continue;
    reached = Math.max(right, left + leastWidth);
    d += boxPath(left, top, reached - left, height);
  }
  return d;
}

// The scale of a trace in an episode: without what lies far from the rest, and with the thresholds
// that are near, or that the trace crosses somewhere.
function rangeOf(trace, episode) {
  let values = [];
  const step = Math.ceil(episode.length / 20000);
  let [least, most] = [Infinity, -Infinity];
  trace.series.each(episode.begin, episode.end, (first, end, value) => {
    if (!(Math.abs(value) < 1e300)) return;
    [least, most] = [Math.min(least, value), Math.max(most, value)];
    for (let t = Math.ceil(first / step) * step; t < end; t += step) values.push(value);
  });
  values = Float64Array.from(values).sort();
  const marks = trace.thresholds.map(([value]) => value);
  if (values.length === 0) [least, most] = [marks[0] ?? 0, marks[0] ?? 0];
  const few = values.length < 8 ? 0 : Math.ceil(values.length / 100);
  let [low, high] = [values[few], values.at(-1 - few)];
  if (high > low && !trace.bounded) {
    // Ratios have tails so long that more than a few values lie far off.
    const quartiles = [0.25, 0.75].map(share => values[Math.floor(share * values.length)]);
    const [a, b] = [Math.min(...quartiles, ...marks), Math.max(...quartiles, ...marks)];
    if (marks.length > 0 && b > a) [low, high] = [Math.max(low, a - (b - a)), Math.min(high, b + (b - a))];
    const [floor, ceiling] = [low - (high - low), high + (high - low)];
    [least, most] = [low, high];
    trace.series.each(episode.begin, episode.end, (first, end, value) => {
      if (value >= floor && value <= ceiling) [least, most] = [Math.min(least, value), Math.max(most, value)];
    });
  }
  const crossed = mark => trace.series.values.some(value => value < mark) && trace.series.values.some(value => value > mark);
  const near = marks.filter(mark =>
    most === least || Math.max(least - mark, mark - most) < 2 * (most - least) || crossed(mark));
  if (trace.bounded) near.push(0);
  [least, most] = [Math.min(least, ...near), Math.max(most, ...near)];
  const margin = most > least ? 0 : Math.abs(least) / 10 || 1;
  return [least - margin, most + margin];
}

// Each column of pixels keeps its first, least, greatest and last value.
function tracePath(series, view, y) {
  let [d, down, column] = ['', false, null];
  const flush = () => {
    if (column === null) return;
    const {x, first, low, high, last} = column;
    d += `${down ? 'L' : 'M'}${tenths(x)} ${tenths(first)}`;
    d += low < high ? `V${tenths(low)}V${tenths(high)}V${tenths(last)}` : down ? '' : 'h.01';
    [down, column] = [true, null];
  };
  const add = (x, level) => {
    if (column !== null && x - column.x >= 0.5) flush();
    column ??= {x, first: level, low: level, high: level};
    column.low = Math.min(column.low, level);
    column.high = Math.max(column.high, level);
    column.last = level;
  };
  series.each(view.begin, view.end, (first, end, value) => {
    if (Number.isNaN(value)) {
      flush();
      down = false;
      return;
    }
    add(view.x(first + 0.5), y(value));
    if (end > first + 1) add(view.x(end - 0.5), y(value));
  });
  flush();
  return d;
}

function drawThresholds(drawing, data, trace, view, [low, high], y) {
  const lines = new Map();
  for (const [value, rule] of trace.thresholds) lines.set(value, [...lines.get(value) ?? [], data.rules[rule]]);
  const names = [];
  for (const [value, numbers] of [...lines].sort((a, b) => a[0] - b[0])) {
    const beyond = value < low ? ', below the scale' : value > high ? ', above the scale' : '';
    names.push(`${numberText(value)} (line ${numbers.join(', ')}${beyond})`);
    if (beyond) continue;
    drawing.line(`M${view.left} ${tenths(y(value))}H${view.right}`, thresholdColour, 1.2,
      {'stroke-dasharray': '5 3', class: 'threshold'});
  }
  if (names.length > 0)
    drawing.paragraph(view.left, `threshold${names.length > 1 ? 's' : ''} ${names.join('; ')}`, {size: 10.5});
}

function drawTrace(drawing, data, trace, episode, view) {
  const {series, texts} = trace;
  const thinned = series.stride > 1 ? `, least and greatest of every ${countText(series.stride)} frames` : '';
  drawing.paragraph(view.left, titled(trace) + thinned, {opacity: 1, size: 11.5});
  const flag = texts[0] === '';
  const [top, height] = [drawing.y, flag ? 22 : 58];
  if (trace.ranged?.episode !== episode)
    trace.ranged = {episode, range: texts.length > 0 ? [flag ? 0 : -1, texts.length - 2] : rangeOf(trace, episode)};
  const [low, high] = trace.ranged.range;
  const y = value => top + 4 + (height - 8) * Math.min(1, Math.max(0, (high - value) / (high - low)));
  drawing.area(boxPath(view.left, top, view.right - view.left, height), ink, 0.04);
  drawing.area(disagreementsPath(data.disagreements, view, top, height), alarm, 0.08);
  const ticks = [4, 6].map(count => ticksOf(low, high, count)).find(some => some.length > 1) ?? [];
  for (const tick of flag ? [0, 1] : texts.length > 0 ? [] : ticks) {
    const words = flag ? texts[tick + 1] : numberText(tick);
    const style = {size: Math.min(10, 10 * (view.left - 6) / widthOf(words, 10)), anchor: 'end'};
    drawing.text(view.left - 4, y(tick), words, style);
  }
  drawing.y += height + 1;
  drawThresholds(drawing, data, trace, view, [low, high], y);
  drawing.line(tracePath(series, view, y), ink, 1.1, {'stroke-linecap': 'round', class: 'trace'});

  let dots = '';
  const beyond = new Set();
  series.each(view.begin, view.end, (first, end, value) => {
    for (let t = first; t < end && view.scale >= 7 && !Number.isNaN(value); t++)
      dots += `M${tenths(view.x(t + 0.5))} ${tenths(y(value))}h.01`;
    if (value < low || value > high)
      beyond.add(`M${Math.round(view.x(first + 0.5))} ${value < low ? `${top + height}l3-5` : `${top}l3 5`}h-6z`);
  });
  drawing.line(dots, ink, 4, {'stroke-linecap': 'round'});
  drawing.area([...beyond].join(''), recordedColour).setAttribute('class', 'beyond');
  if (texts.length > 0 && !flag) drawing.paragraph(view.left, `upwards: ${texts.join(', ')}`, {size: 10.5});
  drawing.y += 5;
}

function drawScale(drawing, data, episode, view) {
  const ticks = ticksOf(view.begin - episode.begin, view.end - episode.begin - 1 + 1e-6, (view.right - view.left) / 70, 1);
  const rows = [['frame', countText]];
  if (data.clock) {
    const {series, unit} = data.clock;
    const timeText = frame => {
      const time = series.at(episode.begin + frame);
      return time === undefined ? `≈${numberText(series.bounds(episode.begin + frame)[1], 3)}` : numberText(time, 7);
    };
    rows.push([unit || 'time', timeText]);
  }
  const x = frame => view.x(episode.begin + frame + 0.5);
  drawing.line(ticks.map(frame => `M${tenths(x(frame))} ${drawing.y}v4`).join(''), ink, 1, {opacity: 0.5});
  drawing.y += 5;
  for (const [name, words] of rows) {
    drawing.text(2, drawing.y + 7, name, {size: 10});
    for (const frame of ticks) {
      const room = drawing.width - widthOf(words(frame), 10) / 2 - 1;
      drawing.text(Math.min(x(frame), room), drawing.y + 7, words(frame), {size: 10, anchor: 'middle'});
    }
    drawing.y += 13;
  }
}

function episodeText(episode) {
  const parts = [episode.name, `${countText(episode.length)} frame${episode.length > 1 ? 's' : ''}`];
  if (episode.group && episode.group !== episode.name) parts.splice(1, 0, `group ${episode.group}`);
  if (episode.agreement !== null) parts.push(`${(100 * episode.agreement).toFixed(1)} % agreement`);
  return parts.join(' · ');
}

function timelineFigure(data, episode, view, traces, width) {
  const drawing = new Drawing(width);
  drawing.paragraph(view.left, episodeText(episode), {size: 13, weight: 'bold', opacity: 1});
  const present = new Set();
  for (const {actions} of data.lanes) {
    for (let t = episode.begin; t < episode.end; t++) {
      if (t === episode.begin || actions[t] !== actions[t - 1]) present.add(actions[t]);
    }
  }
  const keys = data.actions.filter((action, i) => present.has(i));
  drawing.legend(view.left, data.lanes.length > 1 ? [...keys, {name: 'disagreement', colour: alarm}] : keys);
  for (const lane of data.lanes) {
    drawing.paragraph(view.left, lane.name, {opacity: 1, size: 11.5});
    drawLane(drawing, data, lane.actions, view, 18);
    drawing.y += 3;
  }
  drawing.area(disagreementsPath(data.disagreements, view, drawing.y, 6), alarm).setAttribute('class', 'disagreements');
  drawing.y += 7;
  drawScale(drawing, data, episode, view);
  drawing.y += 6;
  for (const trace of traces) drawTrace(drawing, data, trace, episode, view);
  if (traces.length > 1) drawScale(drawing, data, episode, view);
  return drawing.finish(`Timeline of ${episode.name}`);
}

// Each episode's first and last lane, stretched to one width.
function overviewFigure(data, episodes, width, legend) {
  const drawing = new Drawing(width);
  const all = drawing.marks;
  for (const episode of episodes) {
    drawing.marks = all.appendChild(shape('g', {'data-episode': episode.index}));
    const ground = drawing.add('rect', {x: 1, y: drawing.y, width: width - 2, rx: 4, fill: ink, 'fill-opacity': 0});
    const top = drawing.y;
    drawing.y += 2;
    drawing.paragraph(6, episodeText(episode), {opacity: 0.9});
    for (const lane of new Set([data.lanes[0], data.lanes.at(-1)])) {
      drawLane(drawing, data, lane.actions, viewOf(episode.begin, episode.end, 6, width - 6), 7);
      drawing.y += 1;
    }
    drawing.y += 4;
    ground.setAttribute('height', drawing.y - top);
  }
  drawing.marks = all;
  if (legend) {
    drawing.y += 4;
    drawing.legend(6, data.actions);
    const names = data.lanes.map(lane => lane.name);
    drawing.paragraph(6, names.length > 1 ? `Upper strips: ${names[0]}. Lower strips: ${names.at(-1)}.` : `Strips: ${names[0]}.`);
  }
  return drawing.finish('Episodes');
}

// Counts on a grid, each spread over its neighbours, as one path for each shade.
function drawDensity(drawing, shades, points, box) {
  const cell = Math.max(box.width, box.height) / 180;
  const [columns, rows] = [Math.ceil(box.width / cell), Math.ceil(box.height / cell)];
  const counts = new Float64Array(columns * rows);
  const reach = points.length < 5000 ? 6 : 3;
  for (const [x, y] of points) {
    const [column, row] = [Math.floor((x - box.x) / cell), Math.floor((y - box.y) / cell)];
    for (let j = Math.max(0, row - reach); j <= Math.min(rows - 1, row + reach); j++) {
      for (let i = Math.max(0, column - reach); i <= Math.min(columns - 1, column + reach); i++)
        counts[j * columns + i] += Math.max(0, 1 - ((i - column) ** 2 + (j - row) ** 2) / (reach + 0.5) ** 2) ** 2;
    }
  }
  const most = counts.reduce((a, b) => Math.max(a, b));
  const paths = shades.map(() => '');
  counts.forEach((count, at) => {
    const shade = Math.round(shades.length * Math.sqrt(count / most)) - 1;
    if (shade >= 0) paths[shade] += `M${at % columns} ${Math.floor(at / columns)}h1v1h-1z`;
  });
  const transform = `translate(${box.x} ${box.y}) scale(${box.width / columns} ${box.height / rows})`;
  paths.forEach((d, i) => filled(drawing.area(d, ...shades[i]), {transform, class: 'predicted', 'shape-rendering': 'crispEdges'}, []));
}

function pointsFigure(data, episode, view, width) {
  const {x, y, downwards, steps, stride, draws, rollouts, series, shades} = data.points;
  const drawing = new Drawing(width);
  const [first, last] = [view.begin - episode.begin, view.end - episode.begin - 1].map(countText);
  drawing.paragraph(view.left, `${episode.name}, frames ${first} to ${last}`, {size: 13, weight: 'bold', opacity: 1});
  drawing.paragraph(view.left, `${x.title} across, ${y.title} ${downwards ? 'down' : 'up'}`);
  const scale = Math.min((width - view.left - 20) / (x.high - x.low), 440 / (y.high - y.low));
  const box = {x: view.left, y: drawing.y + 4, width: scale * (x.high - x.low), height: scale * (y.high - y.low)};
  const place = (across, up) => [box.x + box.width * across, box.y + box.height * (downwards ? up : 1 - up)];
  const backdrop = document.querySelector('#outputs .backdrop');
  if (backdrop) drawing.marks.append(filled(backdrop.cloneNode(), box, []));
  const pointsOf = (xs, ys, each) => {
    const points = [];
    const end = Math.ceil(view.end / stride) * each;
    for (let i = Math.ceil(view.begin / stride) * each; i < end; i++)
      points.push(place(xs.at(i) / steps, ys.at(i) / steps));
    return points.filter(([across, up]) => !Number.isNaN(across + up));
  };
  drawDensity(drawing, shades, pointsOf(series[2], series[3], draws), box);
  const seen = pointsOf(series[0], series[1], 1).map(point => point.map(tenths).join(' '));
  const weight = Math.max(1, seen.length) ** -0.2;
  if (seen.length > 1 && seen.length <= 300) drawing.line(`M${seen.join('L')}`, recordedColour, 0.8, {opacity: 0.6});
  drawing.line([...new Set(seen)].map(point => `M${point}h.01`).join(''), recordedColour, tenths(8 * weight),
    {'stroke-linecap': 'round', opacity: Math.min(1, 3 * weight), class: 'recorded'});
  drawing.line(boxPath(box.x, box.y, box.width, box.height), ink, 1, {opacity: 0.45});
  const share = (side, value) => (value - side.low) / (side.high - side.low);
  for (const tick of ticksOf(y.low, y.high, Math.max(1, box.height / 30)))
    drawing.text(box.x - 4, place(0, share(y, tick))[1], numberText(tick), {size: 10, anchor: 'end'});
  drawing.y = box.y + box.height + 3;
  for (const tick of ticksOf(x.low, x.high, Math.max(1, box.width / 60)))
    drawing.text(place(share(x, tick), 0)[0], drawing.y + 7, numberText(tick), {size: 10, anchor: 'middle'});
  drawing.y += 19;
  drawing.legend(view.left, [
    {name: `predicted: density of ${rollouts} rollouts from the episode's start`, colour: shades[5][0]},
    {name: 'recorded', colour: recordedColour}]);
  if (stride > 1) drawing.paragraph(view.left, `To fit the page, only one frame in ${stride} is shown.`);
  return drawing.finish(`Predicted and recorded points of ${episode.name}`);
}
