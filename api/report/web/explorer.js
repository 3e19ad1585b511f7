// The controls. All that the reader has chosen is in `state`, which the browser's history keeps, and
// both the figures and the controls are set from it.

const byId = id => document.getElementById(id);
const clamped = (value, low, high) => Math.max(low, Math.min(high, value));
const roomIn = holder => Math.max(240, holder.clientWidth);
const pageSize = 8;
const fewestFrames = 8;
const mostPrinted = 2000;
const printWidth = 700;

addSaveButtons();
const data = await readData();
const canvas = byId('timeline').firstElementChild;
const cursor = element('div', {class: 'cursor'});
const brush = element('div', {class: 'brush', hidden: ''});

// Frames count from the start of the episode.
const opened = episode => ({episode: episode.index, from: 0, to: episode.length, frame: 0});
const firstState = {
  page: 0, find: '', order: 'data', traces: data.traces.map(trace => trace.shown), ...opened(data.episodes[0]),
};
// A page that was written anew may find the history of the one before.
const stamp = `${data.episodes.length} ${data.episodes.at(-1).end} ${data.traces.length}`;
const remembered = () => history.state?.stamp === stamp ? history.state : null;
let state = remembered() ?? {...firstState, stamp};
let view = null;
let saving = 0;

const shownEpisode = () => data.episodes[state.episode];

function found({find, order}) {
  const wanted = find.toLowerCase();
  const all = data.episodes.filter(({name, group}) => !wanted || `${name}\n${group}`.toLowerCase().includes(wanted));
  return order === 'worst' ? all.sort((a, b) => (a.agreement ?? 2) - (b.agreement ?? 2)) : all;
}

function showList() {
  const all = found(state);
  const first = state.page * pageSize;
  const shown = all.slice(first, first + pageSize);
  const holder = byId('overview').firstElementChild;
  const focused = holder.contains(document.activeElement);
  holder.replaceChildren(overviewFigure(data, shown, roomIn(holder), true));
  for (const row of holder.querySelectorAll('[data-episode]')) {
    const chosen = +row.dataset.episode === state.episode;
    filled(row, {tabindex: 0, role: 'button', 'aria-pressed': chosen}, []);
    row.onclick = () => change(opened(data.episodes[row.dataset.episode]), 'step');
    row.onkeydown = event => event.key === 'Enter' && row.onclick();
    if (chosen && focused) row.focus({preventScroll: true});
  }
  byId('count').textContent = all.length === 0 ? 'No episode matches'
    : `${countText(first + 1)} to ${countText(first + shown.length)} of ${countText(all.length)}`;
  byId('find').value = state.find;
  byId('order').value = state.order;
  byId('back').disabled = state.page === 0;
  byId('next').disabled = first + pageSize >= all.length;
}

function showEpisode(width = roomIn(canvas)) {
  const episode = shownEpisode();
  view = viewOf(episode.begin + state.from, episode.begin + state.to, 46, width - 6);
  const traces = data.traces.filter((trace, i) => state.traces[i]);
  canvas.replaceChildren(timelineFigure(data, episode, view, traces, width), cursor, brush);
  if (data.points) byId('points').firstElementChild.replaceChildren(pointsFigure(data, episode, view, width));
  const length = state.to - state.from;
  byId('zoom-in').disabled = length <= fewestFrames;
  byId('zoom-out').disabled = byId('zoom-all').disabled = byId('pan').disabled = length === episode.length;
  Object.assign(byId('pan'), {max: episode.length - length, value: state.from});
  byId('choices').querySelectorAll('input').forEach((box, i) => box.checked = state.traces[i]);
}

function ruleText(lane, frame, episode) {
  const action = lane.actions[frame];
  const ruleOn = t => {
    const line = data.rules[lane.rules.at(t) - 1];
    return line && element('a', {href: `#line-${line}`}, `the rule on line ${line}`);
  };
  let first = frame;
  while (first > episode.begin && lane.actions[first - 1] === action) first--;
  if (ruleOn(frame)) return ['by ', ruleOn(frame)];
  if (first === frame) return [first === episode.begin ? 'from the start' : 'by no rule'];
  const since = `no rule fired; since frame ${countText(first - episode.begin)}`;
  return ruleOn(first) ? [`${since}, by `, ruleOn(first)] : [since];
}

function valueText({series, texts, unit}, frame) {
  const named = value => texts[value + 1] ?? numberText(value);
  const after = unit ? ` ${unit}` : '';
  const value = series.at(frame);
  if (value !== undefined) return Number.isNaN(value) ? 'missing' : named(value) + after;
  const [low, high] = series.bounds(frame);
  return low > high ? 'missing' : texts.length > 0 ? 'left out' : `left out: ${named(low)} to ${named(high)}${after}`;
}

function showFrame(own) {
  const episode = shownEpisode();
  const frame = episode.begin + own;
  const row = (name, ...value) => element('div', {}, element('dt', {}, name), element('dd', {}, ...value));
  const lanes = data.lanes.map(lane => {
    const action = data.actions[lane.actions[frame]];
    if (!action) return row(lane.name, 'none');
    const chip = element('i', {class: 'chip', style: `background:${action.colour}`});
    return row(lane.name, chip, element('b', {}, action.name), element('small', {}, ...ruleText(lane, frame, episode)));
  });
  const values = [...data.clock ? [data.clock] : [], ...data.traces].map(trace => row(trace.name, valueText(trace, frame)));
  byId('readout').replaceChildren(element('h3', {}, `Frame ${countText(own)}`),
    data.filled?.at(frame) ? 'It fills a gap of the clock, and is no row of the data.' : '',
    element('dl', {class: 'lanes'}, ...lanes), element('dl', {}, ...values));
  cursor.hidden = frame < view.begin || frame >= view.end;
  Object.assign(cursor.style, {left: `${view.x(frame)}px`, width: `${view.scale}px`});
}

function showSteps() {
  const episode = shownEpisode();
  const {starts, ends} = data.disagreements;
  const frame = episode.begin + state.frame;
  const [before, reached, all] = [episode.begin - 1, frame, episode.end - 1].map(t => placeAfter(starts, t));
  byId('earlier').disabled = placeAfter(starts, frame - 1) === 0;
  byId('later').disabled = reached === starts.length;
  byId('step').textContent =
    `${frame < ends[reached - 1] ? `${countText(reached - before)} of ` : ''}${countText(all - before)} in this episode`;
  Object.assign(byId('frame'), {max: episode.length - 1, value: state.frame});
}

function show(before = {}) {
  const differs = (...keys) => keys.some(key => state[key] !== before[key]);
  if (differs('page', 'find', 'order', 'episode')) showList();
  if (differs('episode', 'from', 'to', 'traces')) showEpisode();
  showSteps();
  showFrame(state.frame);
}

// A 'step' is one that Back undoes. Browsers limit how often history may change, so a 'flow' of
// changes is saved once it rests.
function change(changes, kind) {
  const before = state;
  clearTimeout(saving);
  if (kind === 'step') history.replaceState(state, '');
  state = {...state, ...changes};
  if (kind === 'flow') saving = setTimeout(() => history.replaceState(state, ''), 100);
  else history[kind === 'step' ? 'pushState' : 'replaceState'](state, '');
  show(before);
}

function spanOf(from, length, episode = shownEpisode()) {
  length = Math.min(Math.max(Math.round(length), fewestFrames), episode.length);
  from = clamped(Math.round(from), 0, episode.length - length);
  return {from, to: from + length};
}

const inView = frame => frame >= state.from && frame < state.to;

function zoom(factor, kind, frame = inView(state.frame) ? state.frame : (state.from + state.to) >> 1) {
  const span = spanOf(frame + 0.5 - (frame + 0.5 - state.from) * factor, (state.to - state.from) * factor);
  change({...span, frame: clamped(frame, span.from, span.to - 1)}, kind);
}

function goTo(frame, kind) {
  frame = clamped(frame, 0, shownEpisode().length - 1);
  const length = state.to - state.from;
  change({frame, ...inView(frame) ? {} : spanOf(frame - length / 2, length)}, kind);
}

function stepDisagreement(way) {
  const {starts, ends} = data.disagreements;
  const now = shownEpisode().begin + state.frame;
  const i = way > 0 ? placeAfter(starts, now) : placeAfter(starts, now - 1) - 1;
  if (starts[i] === undefined) return;
  const episode = data.episodes[placeAfter(data.begins, starts[i]) - 1];
  const [frame, length] = [starts[i] - episode.begin, ends[i] - starts[i]];
  const shown = Math.max(60, 4 * length);
  const place = found(state).indexOf(episode);
  change({
    episode: episode.index, frame, ...spanOf(frame + (length - shown) / 2, shown, episode),
    page: place < 0 ? state.page : Math.floor(place / pageSize),
  });
}

function listenToControls() {
  for (const form of document.forms) form.onsubmit = event => event.preventDefault();
  const narrow = changes => {
    const [first] = found({...state, ...changes});
    change({...changes, page: 0, ...first && first !== shownEpisode() ? opened(first) : {}});
  };
  byId('find').oninput = event => narrow({find: event.target.value});
  byId('order').onchange = event => narrow({order: event.target.value});
  byId('back').onclick = () => change({page: state.page - 1});
  byId('next').onclick = () => change({page: state.page + 1});
  byId('zoom-in').onclick = () => zoom(1 / 3);
  byId('zoom-out').onclick = () => zoom(3);
  byId('zoom-all').onclick = () => change(spanOf(0, Infinity));
  byId('earlier').onclick = () => stepDisagreement(-1);
  byId('later').onclick = () => stepDisagreement(1);
  byId('frame').onchange = event => goTo(Math.round(event.target.valueAsNumber) || 0);
  byId('pan').oninput = event => change(spanOf(event.target.valueAsNumber, state.to - state.from), 'flow');
  byId('choices').append(...data.traces.map((trace, i) => {
    const box = element('input', {type: 'checkbox'});
    box.onchange = () => change({traces: state.traces.map((shown, k) => k === i ? box.checked : shown)});
    return element('label', {}, box, ' ', trace.name);
  }));
}

function listenToTimeline() {
  const pixel = event => clamped(event.clientX - canvas.getBoundingClientRect().left, view.left, view.right);
  const frameAt = x => Math.min(state.from + Math.floor((x - view.left) / view.scale), state.to - 1);
  let pressed = null;
  canvas.onpointerdown = event => {
    if (event.button !== 0) return;
    pressed = pixel(event);
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = event => {
    const x = pixel(event);
    showFrame(frameAt(x));
    if (pressed === null) return;
    brush.hidden = false;
    Object.assign(brush.style, {left: `${Math.min(x, pressed)}px`, width: `${Math.abs(x - pressed)}px`});
  };
  canvas.onpointercancel = () => [pressed, brush.hidden] = [null, true];
  canvas.onpointerup = event => {
    if (pressed === null) return;
    const [left, right] = [pressed, pixel(event)].sort((a, b) => a - b);
    canvas.onpointercancel();
    const frame = frameAt(left);
    if (right - left < 6) change({frame});
    else change({frame, ...spanOf(frame, frameAt(right) + 1 - frame)}, 'step');
  };
  canvas.onpointerleave = () => showFrame(state.frame);
  canvas.addEventListener('wheel', event => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoom(event.deltaY < 0 ? 0.8 : 1.25, 'flow', frameAt(pixel(event)));
  }, {passive: false});
  const keys = {
    ArrowLeft: () => goTo(state.frame - 1, 'flow'),
    ArrowRight: () => goTo(state.frame + 1, 'flow'),
    '+': () => zoom(1 / 2, 'flow'),
    '=': () => zoom(1 / 2, 'flow'),
    '-': () => zoom(2, 'flow'),
    n: () => stepDisagreement(1),
    p: () => stepDisagreement(-1),
  };
  canvas.onkeydown = event => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  };
}

// Paper has every episode, whatever the list shows, in blocks that each fit on a sheet.
function printAll() {
  const printed = data.episodes.slice(0, mostPrinted);
  const blocks = [overviewFigure(data, [], printWidth, true)];
  for (let i = 0; i < printed.length; i += 5)
    blocks.push(overviewFigure(data, printed.slice(i, i + 5), printWidth / (printed.length > 10 ? 2 : 1), false));
  const words = printed.length < data.episodes.length
    ? `Only the first ${countText(printed.length)} of ${countText(data.episodes.length)} episodes are printed.`
    : 'Every episode, and then the one that was chosen on the screen.';
  byId('printed').replaceChildren(element('p', {class: 'note'}, words), ...blocks);
  showEpisode(printWidth);
}

function listenToWindow() {
  // A link within the page makes an entry with no state of its own.
  addEventListener('popstate', () => {
    clearTimeout(saving);
    state = remembered() ?? state;
    history.replaceState(state, '');
    show();
  });
  addEventListener('pageshow', () => show());
  addEventListener('beforeprint', printAll);
  addEventListener('afterprint', () => {
    byId('printed').replaceChildren();
    show();
  });
  let width = innerWidth;
  addEventListener('resize', () => {
    if (width === innerWidth || matchMedia('print').matches) return;
    width = innerWidth;
    show();
  });
}

byId('explorer').hidden = false;
byId('points').hidden = !data.points;
byId('steps').hidden = byId('order').hidden = data.lanes.length < 2;
listenToControls();
listenToTimeline();
listenToWindow();
history.replaceState(state, '');
show();
