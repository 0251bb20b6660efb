// Pieces that several pages share.

import { html } from './dom.js';
import { exact, relative, tablePath } from './format.js';

/** Someone else's text, isolated so that a right-to-left mark in it cannot turn its neighbours round. */
export const name = (text) => html('bdi', {}, text);

export const badge = (tone, text) => html('span', { class: `badge ${tone}` }, text);

export const note = (...content) => html('div', { class: 'note' }, content);

export const empty = (title, hint) => html('div', { class: 'empty' }, html('strong', {}, title), note(hint));

export const time = (epochMillis) =>
  html('time', { title: new Date(Number(epochMillis)).toString() }, relative(epochMillis));

export const tableLink = (table) => html('a', { href: `#/tables/${table.id}` }, name(tablePath(table)));

export const card = (title, aside, ...content) =>
  html('div', { class: 'card' }, title && html('header', {}, html('h2', {}, title), aside), content);

export const tile = (label, value, detail, tone = '') =>
  html('div', { class: `tile ${tone}` }, html('dt', {}, label), html('dd', {}, html('b', {}, value), note(detail)));

export const tiles = (...all) => html('dl', { class: 'tiles' }, all);

/** Columns are `{ title, cell, numeric }`. In a narrow window each cell shows its own title. */
export function grid(columns, rows, key = () => undefined) {
  const look = (column) => (column.numeric ? 'numeric' : undefined);
  const heading = (column) => html('th', { scope: 'col', class: look(column) }, column.title);
  const cell = (column, row) =>
    html('td', { class: look(column), 'data-title': column.title }, html('div', {}, column.cell(row)));
  return html('table', {},
    html('thead', {}, html('tr', {}, columns.map(heading))),
    html('tbody', {}, rows.map((row) => html('tr', { 'data-key': key(row) }, columns.map((c) => cell(c, row))))));
}

/** Links to the pages around this one, if there are any. */
export function pager(page, limit, place) {
  if (page.offset === 0 && page.total <= limit) return undefined;
  const link = (text, offset, exists) => {
    const href = `#/${place.path}?${new URLSearchParams({ search: place.search, offset })}`;
    return html(exists ? 'a' : 'span', { class: 'button', 'data-key': text, href: exists && href }, text);
  };
  const shown = page.items.length > 0 ? `${exact(page.offset + 1)}–${exact(page.offset + page.items.length)}` : 'None';
  const last = Math.max(0, Math.ceil(page.total / limit) - 1) * limit;
  return html('nav', { class: 'pager', 'aria-label': 'More' },
    note(`${shown} of ${exact(page.total)}`),
    link('First', 0, page.offset > 0),
    link('Previous', Math.max(0, Math.min(last, page.offset - limit)), page.offset > 0),
    link('Next', page.offset + limit, page.offset < last),
    link('Last', last, page.offset < last));
}

/** A section that lists what matches the search, a page at a time. */
export const paged = (path, limit, place, render) => ({
  path,
  query: { search: place.search, offset: place.offset, limit },
  render: (page) => [
    page.total === 0 && place.search
      ? card(null, null, empty('Nothing matches', ['Nothing here has “', name(place.search), '” in its name.']))
      : render(page),
    pager(page, limit, place),
  ],
});

/** A section of the overview with the first few of a list, and a link to the rest. */
export const preview = (title, path, limit, render) => ({
  path,
  query: { limit },
  render: (page) =>
    card(title, page.total > limit && html('a', { href: `#/${path}` }, `All ${exact(page.total)}`), render(page)),
});
