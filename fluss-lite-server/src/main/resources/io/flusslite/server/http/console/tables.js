// The list of tables, and one table with its schema and buckets.

import { bucketList } from './buckets.js';
import { html } from './dom.js';
import { bytes, exact, plural, rate, tablePath } from './format.js';
import { badge, card, empty, grid, name, note, paged, tableLink, tile, tiles, time } from './parts.js';

export const tablesPage = (place) => ({
  title: () => 'Tables',
  searchLabel: () => 'Find a table',
  sections: [paged('tables', 50, place, (page) => card(null, null, tableList(page)))],
});

export const tablePage = (id, place) => ({
  title: (table) => (table ? tablePath(table.summary.table) : 'Table'),
  searchLabel: (table) => table?.summary.partition_key.length > 0 && 'Find a partition',
  sections: [
    { path: `tables/${id}`, render: (table) => [facts(table), figures(table.summary), definition(table)] },
    paged(`tables/${id}/buckets`, 8, place, bucketList),
  ],
});

const kind = (table) => (table.primary_key.length > 0 ? 'Primary key' : 'Log');

const atLeast = (table, text) =>
  table.complete ? text : html('span', { title: 'Some buckets are not counted' }, `≥ ${text}`);

const size = (table) => bytes(BigInt(table.local_bytes) + BigInt(table.remote_bytes) + BigInt(table.snapshot_bytes));

export function tableList(page) {
  if (page.total === 0) {
    return empty('No tables yet', 'Create one in SQL, or from a file with “bin/fluss-lite import”.');
  }
  return grid([
    { title: 'Table', cell: (t) => tableLink(t.table) },
    { title: 'Kind', cell: (t) => [badge('', kind(t)), !t.complete && badge('warn', 'partly counted')] },
    { title: 'Buckets', numeric: true, cell: (t) => exact(t.buckets) },
    { title: 'Rows', numeric: true, cell: (t) => atLeast(t, exact(t.rows)) },
    { title: 'Size', numeric: true, cell: (t) => atLeast(t, size(t)) },
    { title: 'Written/s', numeric: true, cell: (t) => rate(t.per_second.rows_written) },
    { title: 'Read/s', numeric: true, cell: (t) => rate(t.per_second.rows_read) },
    { title: 'Lookups/s', numeric: true, cell: (t) => rate(t.per_second.lookups) },
  ], page.items, (t) => t.table.id);
}

function facts({ summary, comment, created_at_millis: created }) {
  return html('p', { class: 'facts' },
    badge('', kind(summary)),
    !summary.complete && badge('warn', 'partly counted'),
    comment && [name(comment), ' · '],
    summary.partition_key.length > 0 && `${plural(summary.partitions, 'partition')} · `,
    `${plural(summary.buckets, 'bucket')} · created `, time(created), ` · id ${summary.table.id}`);
}

function figures(table) {
  const now = table.per_second;
  const parts = `${bytes(table.local_bytes)} local, ${bytes(table.remote_bytes)} remote, ${bytes(table.snapshot_bytes)} snapshots`;
  return tiles(
    tile('Rows', atLeast(table, exact(table.rows)), table.primary_key.length > 0 ? 'Live keys' : 'Retained records'),
    tile('Size', atLeast(table, size(table)), parts),
    tile('Rows written', `${rate(now.rows_written)}/s`, `${bytes(now.bytes_written)}/s`),
    tile('Rows read', `${rate(now.rows_read)}/s`, `${bytes(now.bytes_read)}/s`),
    tile('Lookups', `${rate(now.lookups)}/s`, 'Keys and prefixes'));
}

function definition(table) {
  const keys = [['primary', table.summary.primary_key], ['partition', table.summary.partition_key], ['bucket', table.bucket_key]];
  const roles = (column) => keys.filter(([, names]) => names.includes(column.name)).map(([role]) => badge('', role));
  const options = Object.entries(table.options);
  const columns = grid([
    { title: 'Column', cell: (column) => [name(column.name), column.comment && note(name(column.comment))] },
    { title: 'Type', cell: (column) => html('code', {}, name(column.type)) },
    { title: 'Key', cell: roles },
  ], table.columns);
  const settings = options.length === 0 ? empty('All defaults', 'The table sets no option.') : grid([
    { title: 'Option', cell: ([key]) => html('code', {}, name(key)) },
    { title: 'Value', cell: ([, value]) => html('code', {}, name(value)) },
  ], options);
  const scrolling = (label, content) =>
    html('div', { class: 'scrolling', tabindex: 0, role: 'region', 'aria-label': label }, content);
  return html('div', { class: 'pair' },
    card('Schema', note(`${plural(table.columns.length, 'column')}, version ${table.schema_id}`), scrolling('Schema', columns)),
    card('Options', null, scrolling('Options', settings)));
}
