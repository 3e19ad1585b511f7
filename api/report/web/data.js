// Reads what packing.cpp and timelines.cpp wrote. The page joins the scripts into one module.

async function inflated(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate'));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

// The first place in rising values that holds more than `value`.
function placeAfter(values, value) {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] > value) high = middle;
    else low = middle + 1;
  }
  return low;
}

// Values on some frames. With a stride of 1 each holds until the next; otherwise the frames between
// are left out.
class Series {
  static async from({data, power, stride}) {
    const bytes = await inflated(data);
    let at = 0;
    const next = () => {
      let number = 0;
      for (let weight = 1; ; weight *= 128) {
        number += (bytes[at] & 127) * weight;
        if (bytes[at++] < 128) return number;
      }
    };
    const frames = new Uint32Array(next());
    const values = new Float64Array(frames.length);
    for (let i = 0, frame = 0; i < frames.length; i++) frames[i] = frame += next();
    const scale = 10 ** Math.abs(power);
    for (let i = 0, last = 0; i < frames.length; i++) {
      const code = next();
      if (code === 0) {
        values[i] = NaN;
      } else if (code === 1) {
        values[i] = new DataView(bytes.buffer).getFloat64((at += 8) - 8, true);
      } else {
        last += code % 2 === 0 ? code / 2 - 1 : (1 - code) / 2;
        values[i] = power < 0 ? last / scale : last * scale;
      }
    }
    return Object.assign(new Series(), {frames, values, stride});
  }

  // Undefined if the frame is left out.
  at(frame) {
    const i = placeAfter(this.frames, frame) - 1;
    return this.stride === 1 || this.frames[i] === frame ? this.values[i] : undefined;
  }

  // Calls `visit(first, end, value)` for each run of frames with a known value.
  each(begin, end, visit) {
    const {frames, values, stride} = this;
    for (let i = Math.max(0, placeAfter(frames, begin) - 1); frames[i] < end; i++) {
      const stop = stride > 1 ? frames[i] + 1 : i + 1 < frames.length ? frames[i + 1] : end;
      if (stop > begin) visit(Math.max(frames[i], begin), Math.min(stop, end), values[i]);
    }
  }

  // The least and greatest value that a frame which is left out can have had.
  bounds(frame) {
    const begin = frame - frame % this.stride;
    let [low, high] = [Infinity, -Infinity];
    this.each(begin, begin + this.stride, (first, end, value) => {
      if (value < low) low = value;
      if (value > high) high = value;
    });
    return [low, high];
  }

  spread(Type, count) {
    const all = new Type(count);
    this.each(0, count, (first, end, value) => all.fill(value, first, end));
    return all;
  }
}

// The runs of frames on which the first lane is known and the last differs from it.
function findDisagreements(data) {
  const [truth, guess] = [data.lanes[0].actions, data.lanes.at(-1).actions];
  const [starts, ends] = [[], []];
  for (const episode of data.episodes) {
    let [known, wrong] = [0, 0];
    for (let t = episode.begin; t < episode.end; t++) {
      if (truth[t] < 0) continue;
      known++;
      if (truth[t] === guess[t]) continue;
      if (wrong++ > 0 && ends[ends.length - 1] === t) ends.pop();
      else starts.push(t);
      ends.push(t + 1);
    }
    episode.agreement = data.lanes.length > 1 && known > 0 ? 1 - wrong / known : null;
  }
  return {starts, ends};
}

async function readData() {
  const data = JSON.parse(document.getElementById('data').textContent);
  const episodes = JSON.parse(new TextDecoder().decode(await inflated(data.episodes)));
  let frames = 0;
  data.episodes = episodes.map(([name, length, group], index) =>
    ({index, name, group, length, begin: frames, end: frames += length}));
  data.begins = data.episodes.map(episode => episode.begin);
  await Promise.all([
    ...data.lanes.map(async lane => {
      lane.actions = (await Series.from(lane.actions)).spread(Int8Array, frames);
      lane.rules = await Series.from(lane.rules);
    }),
    ...data.traces.map(async trace => trace.series = await Series.from(trace.series)),
    ...(data.points?.series ?? []).map(async (one, i, all) => all[i] = await Series.from(one)),
  ]);
  data.filled &&= await Series.from(data.filled);
  data.clock = data.traces.find(trace => trace.clock);
  data.traces = data.traces.filter(trace => !trace.clock);
  data.disagreements = findDisagreements(data);
  return data;
}
