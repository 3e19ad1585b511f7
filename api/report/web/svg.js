// Figures that the page draws itself, by the conventions of drawing.hpp. Users' text enters the page
// as text nodes only.

const ink = 'currentColor';
const font = 'Helvetica, Arial, sans-serif';
const tenths = value => Math.round(10 * value) / 10;
const countText = count => count.toLocaleString('en');
const numberText = (value, digits = 12) => `${+value.toPrecision(digits)}`.replace('Infinity', '∞');
const titled = ({name, unit}) => unit ? `${name} [${unit}]` : name;
const boxPath = (x, y, width, height) =>
  `M${tenths(x)} ${tenths(y)}h${tenths(width)}v${tenths(height)}h${-tenths(width)}z`;

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const element = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);
const shape = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

const ruler = document.createElement('canvas').getContext('2d');
function widthOf(words, size = 11, weight = 'normal') {
  ruler.font = `${weight} ${size}px ${font}`;
  return ruler.measureText(words).width;
}

// Long text is wrapped, and never cut.
function linesOf(words, room, size, weight) {
  if (widthOf(words, size, weight) <= room) return [words];
  const lines = [''];
  for (const word of words.split(/(?<=[ _/])/)) {
    for (const part of widthOf(word, size, weight) > room ? [...word] : [word]) {
      if (widthOf(lines.at(-1) + part.trimEnd(), size, weight) > room) lines.push('');
      lines[lines.length - 1] += part;
    }
  }
  return lines;
}

// Round values from low to high, at most about `count` of them.
function ticksOf(low, high, count, least = 0) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(least, power * [1, 2, 5, 10].find(k => k * power >= rough));
  const ticks = [];
  for (let i = 0; i <= count; i++) ticks.push((Math.ceil(low / step) + i) * step);
  return ticks.filter(tick => tick <= high);
}

// It is filled from the top, and `y` is how far.
class Drawing {
  constructor(width) {
    this.width = width;
    this.y = 4;
    this.marks = shape('g');
  }

  add(tag, attributes) {
    return this.marks.appendChild(shape(tag, attributes));
  }

  area(d, fill, opacity = 1) {
    return this.add('path', {d, fill, 'fill-opacity': opacity});
  }

  line(d, stroke = ink, width = 1, more = {}) {
    return this.add('path', {d, stroke, fill: 'none', 'stroke-width': width, ...more});
  }

  // `y` is level with the middle of the first line. Gives the height.
  text(x, y, words, {size = 11, anchor = 'start', opacity = 0.75, weight = 'normal', room = Infinity} = {}) {
    const lines = linesOf(words, room, size, weight);
    this.add('text', {
      'font-size': size, 'font-weight': weight, 'text-anchor': anchor, fill: ink, 'fill-opacity': opacity,
    }).append(...lines.map((line, i) =>
      shape('tspan', {x: tenths(x), y: tenths(y + size * (0.35 + 1.25 * i))}, line)));
    return 1.25 * size * lines.length;
  }

  paragraph(x, words, style = {}) {
    this.y += 2 + this.text(x, this.y + 7, words, {room: this.width - x - 6, ...style});
  }

  legend(left, keys) {
    let [x, height] = [left, 0];
    for (const {name, colour} of keys) {
      if (x > left && x + 16 + widthOf(name) > this.width - 6) [x, this.y] = [left, this.y + height];
      this.area(boxPath(x, this.y + 2, 11, 11), colour);
      height = 3 + this.text(x + 15, this.y + 7.5, name, {room: this.width - left - 22});
      x += 28 + widthOf(name);
    }
    this.y += height + 2;
  }

  finish(title) {
    const [width, height] = [this.width, Math.ceil(this.y + 4)];
    return shape('svg', {
      viewBox: `0 0 ${width} ${height}`, width, height, color: '#1c2430', 'font-family': font,
      'aria-label': title, 'stroke-linejoin': 'round',
    }, shape('rect', {class: 'paper', width, height, fill: '#fff'}), this.marks);
  }
}

function addSaveButtons() {
  for (const figure of document.querySelectorAll('figure[data-name]')) {
    const button = element('button', {type: 'button', class: 'save'}, 'Save as SVG');
    button.onclick = () => {
      const text = new XMLSerializer().serializeToString(figure.querySelector('svg'));
      const href = URL.createObjectURL(new Blob([text], {type: 'image/svg+xml'}));
      element('a', {href, download: `${figure.dataset.name}.svg`}).click();
    };
    figure.querySelector('figcaption').append(' ', button);
  }
}
