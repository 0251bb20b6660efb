// A card for each bucket: where it is, its offset axis, and the same in figures.

import { axis, legend, marks } from './axis.js';
import { html } from './dom.js';
import { exact, plural } from './format.js';
import { badge, card, empty, grid, name, note } from './parts.js';

export function bucketList(page) {
  return page.total === 0
    ? card('Buckets', null, empty('No partitions yet', 'Buckets come with the first partition.'))
    : card('Buckets', legend(), page.items.map(bucketView));
}

function bucketView(bucket) {
  const { contents, leases } = bucket;
  return html('article', { class: 'bucket', 'data-key': `${bucket.partition_id}/${bucket.bucket}` },
    html('header', {},
      html('h3', {}, bucket.partition.length > 0 && [name(bucket.partition.join(', ')), ' · '], `Bucket ${bucket.bucket}`),
      warnings(bucket),
      note(placement(bucket), contents && ` · offsets ${exact(contents.start_offset)} to ${exact(contents.end_offset)}`)),
    !contents ? note('No leader answers for this bucket, so what it holds is unknown.')
      : contents.end_offset === '0' && !leases?.total ? note('Nothing has been written to it.')
      : [axis(contents, leases?.items ?? []), figures(contents, leases?.items ?? [])]);
}

function placement({ leader, replicas, in_sync: inSync }) {
  const lead = leader === undefined ? 'No leader' : `Led by node ${leader}`;
  return replicas.length === 1 ? lead : `${lead} · copies on ${replicas.join(', ')} · in sync ${inSync.join(', ') || 'none'}`;
}

function warnings({ leader, replicas, in_sync: inSync, contents, leases }) {
  return [
    leader === undefined ? badge('bad', 'offline') : inSync.length < replicas.length && badge('warn', 'under-replicated'),
    contents && !contents.remote && badge('warn', 'the remote store does not answer'),
    contents?.snapshot_count > contents?.snapshots.length &&
      badge('', `the newest ${contents.snapshots.length} of ${plural(contents.snapshot_count, 'snapshot')}`),
    !leases && badge('warn', 'leases unknown: no coordinator answers'),
    leases?.total > leases?.items.length &&
      badge('', `the ${leases.items.length} of ${plural(leases.total, 'lease')} that are furthest behind`),
  ];
}

/** For a keyboard or a screen reader, which cannot point at a shape. */
function figures(contents, leases) {
  return html('details', {}, html('summary', {}, 'In figures'), grid([
    { title: 'What', cell: (mark) => name(mark.title) },
    { title: 'Offsets', cell: (mark) => mark.offsets },
    { title: 'Details', cell: (mark) => mark.details },
  ], Object.values(marks(contents, leases)).flat()));
}
