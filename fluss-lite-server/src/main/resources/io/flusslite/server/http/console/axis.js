// Draws a bucket on one offset axis. Offsets are BigInts until they have become percentages of the
// width, and only that direction stretches, so the text keeps its size in any window.

import { html, svg } from './dom.js';
import { bytes, exact, plural, shorten } from './format.js';

const ROW = 20;
const BAR = 14;
const GAP = 6;
const LEASE_ROW = 26;
const MAX_SEGMENT_ROWS = 4;
const NAMED_LEASES = 6;

const lowest = (offsets) => offsets.reduce((a, b) => (a < b ? a : b));
const range = (from, to) => `${exact(from)} to ${exact(to)}`;

/** What is on the axis, with the words for each thing. */
export function marks(contents, leases) {
  return {
    snapshots: contents.snapshots.map((snapshot) => ({
      id: snapshot.id,
      start: BigInt(snapshot.log_offset),
      title: `Snapshot ${snapshot.id}`,
      offsets: exact(snapshot.log_offset),
      details: `${plural(snapshot.rows, 'row')}, ${bytes(snapshot.bytes)}`,
    })),
    remote: (contents.remote ?? []).map((span) => segment('remote', span)),
    local: contents.local.map((span) => segment('local', span)),
    leases: leases.map((lease) => ({
      lease,
      start: BigInt(lease.log_offset),
      title: `Lease ${lease.name}/${lease.run}`,
      offsets: exact(lease.log_offset),
      details: `${lease.state}, lag ${exact(lease.lag)}${lease.snapshot_id ? `, holds snapshot ${lease.snapshot_id}` : ''}`,
    })),
  };
}

function segment(tier, span) {
  const [start, end, from, to] =
    [span.start_offset, span.end_offset, span.logical_start_offset, span.logical_end_offset].map(BigInt);
  return {
    start, end, from, to, tier,
    title: span.segments > 1 ? `${exact(span.segments)} older ${tier} segments` : `A ${tier} segment`,
    offsets: range(start, end),
    details: bytes(span.bytes) + (from > start || to < end ? `, serves only ${range(from, to)}` : ''),
  };
}

export function axis(contents, leases) {
  const all = marks(contents, leases);
  const [logStart, end] = [contents.start_offset, contents.end_offset].map(BigInt);
  const start = lowest([logStart, ...Object.values(all).flat().map((mark) => mark.start)]);
  const at = (offset) => (offset >= end ? 100 : Number(((offset - start) * 100_000n) / (end - start)) / 1000);
  const lanes = [
    ['Snapshots', snapshotLane(all.snapshots, at)],
    ['Remote', segmentLane(all.remote, at)],
    ['Local', segmentLane(all.local, at)],
    ['Leases', leaseLane(all.leases, at)],
  ].filter(([, lane]) => lane.height > 0);
  let y = 0;
  const drawn = lanes.map(([label, lane]) => {
    const group = svg('g', { transform: `translate(0 ${y})` },
      svg('text', { class: 'lane', x: -12, y: ROW / 2 }, label), lane.shapes);
    y += lane.height + GAP;
    return group;
  });
  const upright = (look, offset) => svg('line', { class: look, x1: `${at(offset)}%`, x2: `${at(offset)}%`, y2: y });
  const summary = `Offsets ${range(start, end)}. The table “In figures” lists what is drawn.`;
  return html('div', { class: 'axis' }, svg('svg', { height: y + ROW, role: 'img', 'aria-label': summary },
    logStart > start && svg('rect', { class: 'expired', width: `${at(logStart)}%`, height: y }),
    ticks(start, end).map((offset) => [
      upright('gridline', offset),
      at(offset) > 9 && at(offset) < 91 &&
        svg('text', { class: 'tick between', x: `${at(offset)}%`, y: y + 12 }, exact(offset)),
    ]),
    all.leases.slice(0, NAMED_LEASES).map((mark) => upright('guide', mark.start)),
    drawn,
    svg('line', { class: 'base', x2: '100%', y1: y, y2: y }),
    end > start && svg('text', { class: 'tick', y: y + 12 }, exact(start)),
    svg('text', { class: 'tick last', x: '100%', y: y + 12 }, exact(end))));
}

/** A few round offsets between two others. */
function ticks(start, end) {
  const most = end < 10n ** 12n ? 8n : 3n;
  const power = 10n ** BigInt(String((end - start) / most).length - 1);
  const step = [1n, 2n, 5n, 10n].map((n) => n * power).find((size) => (end - start) / size <= most);
  const found = [];
  for (let offset = (start / step + 1n) * step; offset < end; offset += step) found.push(offset);
  return found;
}

const tip = (mark) => svg('title', {}, `${mark.title}\n${mark.offsets}\n${mark.details}`);

/** Its children are placed in pixels around an offset. */
const anchor = (percent, ...children) => svg('svg', { x: `${percent}%` }, children);

function snapshotLane(snapshots, at) {
  const shapes = snapshots.map((mark, index) => {
    const [x, before] = [at(mark.start), index > 0 ? at(snapshots[index - 1].start) : 0];
    return anchor(x,
      svg('path', { class: 'snapshot', d: 'M0 3l7 7-7 7-7-7z' }, tip(mark)),
      x - before > 6 && svg('text', { class: 'caption last', x: -11, y: ROW / 2 }, `#${mark.id}`));
  });
  return { height: snapshots.length > 0 ? ROW : 0, shapes };
}

/** A segment that overlaps an earlier one goes in a row below it, and what it does not serve is hollow. */
function segmentLane(segments, at) {
  const rowEnds = [];
  const shapes = segments.map((mark) => {
    const free = rowEnds.findIndex((end) => end <= mark.start);
    const row = free >= 0 ? free : Math.min(rowEnds.length, MAX_SEGMENT_ROWS - 1);
    rowEnds[row] = mark.end;
    const bar = (look, from, to) => svg('rect', {
      class: look, x: `${at(from)}%`, width: `${Math.max(0.15, at(to) - at(from))}%`,
      y: row * ROW + (ROW - BAR) / 2, height: BAR, rx: 3,
    });
    return svg('g', {}, tip(mark),
      mark.from > mark.start && bar('unserved', mark.start, mark.from),
      mark.to < mark.end && bar('unserved', mark.to, mark.end),
      bar(`${mark.tier}${at(mark.to) - at(mark.from) < 1 ? ' thin' : ''}`, mark.from, mark.to));
  });
  return { height: rowEnds.length * ROW, shapes };
}

/** Those furthest behind get a row each, with a line over the log that they hold. The rest share one. */
function leaseLane(leases, at) {
  const rest = leases.length - NAMED_LEASES;
  const caption = (row, ...text) => svg('text', { class: 'caption last', x: '100%', y: row * LEASE_ROW + 8 }, text);
  const shapes = leases.map((mark, index) => {
    const y = Math.min(index, NAMED_LEASES) * LEASE_ROW + 19;
    const x = `${at(mark.start)}%`;
    return svg('g', { class: 'lease' }, tip(mark),
      index < NAMED_LEASES && [
        caption(index, svg('tspan', { class: 'who' }, shorten(mark.lease.name, 24)), ` lag ${exact(mark.lease.lag)}`),
        svg('line', { x1: x, x2: '100%', y1: y, y2: y }),
      ],
      svg('circle', { cx: x, cy: y, r: 4.5 }));
  });
  return {
    height: Math.min(leases.length, NAMED_LEASES + 1) * LEASE_ROW,
    shapes: [shapes, rest > 0 && caption(NAMED_LEASES, `${exact(rest)} more`)],
  };
}

export function legend() {
  const entry = (text, shape) => html('li', {}, svg('svg', { width: 18, height: 14, 'aria-hidden': true }, shape), text);
  const box = (look) => svg('rect', { class: look, x: 1, y: 2, width: 16, height: 10, rx: 2 });
  return html('ul', { class: 'legend', 'aria-label': 'Legend' },
    entry('Snapshot', svg('path', { class: 'snapshot', d: 'M9 1l6 6-6 6-6-6z' })),
    entry('Remote', box('remote')),
    entry('Local', box('local')),
    entry('Overlapped or expired', box('unserved')),
    entry('Lease', svg('g', { class: 'lease' }, svg('circle', { cx: 9, cy: 7, r: 4.5 }))));
}
