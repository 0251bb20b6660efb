// Shows the page that the address names, and keeps it fresh. A page is a title and some sections.
// Each section has its own call, so one that fails or is slow does not take the others with it.

import { call, Forbidden, LoggedOut, Unreachable } from './api.js';
import { overviewPage } from './cluster.js';
import { byId, html, update } from './dom.js';
import { askToDrop, leasesPage } from './leases.js';
import { empty, note } from './parts.js';
import { tablePage, tablesPage } from './tables.js';

const REFRESH_MILLIS = 2000;
const TYPING_MILLIS = 200;

/** `states` has the latest `{ data }` or `{ error }` of each section. */
let view;
let timer;
let paused = false;
/** The failure, while the server does not answer or does not know the user. */
let lost;
let heardAt;

function readPlace() {
  const [, path, query] = /^#?\/?([^?]*)\??(.*)$/s.exec(location.hash);
  const given = new URLSearchParams(query);
  const offset = /^\d{1,9}$/.test(given.get('offset')) ? given.get('offset') : 0;
  return { path, search: given.get('search') ?? '', offset };
}

function pageAt(place) {
  const tableId = /^tables\/(\d+)$/.exec(place.path)?.[1];
  if (tableId) return tablePage(tableId, place);
  if (place.path === 'tables') return tablesPage(place);
  return place.path === 'leases' ? leasesPage(place) : overviewPage();
}

function navigate() {
  const place = readPlace();
  const page = pageAt(place);
  const stays = view?.place.path === place.path;
  if (view && !stays) {
    byId('notice').replaceChildren();
    byId('title').focus();
    scrollTo(0, 0);
  }
  view = { place, page, states: stays ? [...view.states] : page.sections.map(() => ({})) };
  if (byId('search').value !== place.search) byId('search').value = place.search;
  for (const link of document.querySelectorAll('.top nav a')) {
    link.setAttribute('aria-current', link.hash === `#/${place.path.split('/')[0]}` ? 'page' : 'false');
  }
  render();
  refresh();
}

/** The next round waits for this one, and longer if this one was slow. */
async function refresh() {
  clearTimeout(timer);
  if (lost instanceof LoggedOut) return; // Each further try would count as a wrong password.
  const mine = (view = { ...view }); // Answers to an earlier round are now out of date.
  const began = performance.now();
  await Promise.all(mine.page.sections.map(async (section, index) => {
    const outcome = await call(section.path, section.query).then((data) => ({ data }), (error) => ({ error }));
    if (view !== mine) return;
    lost = outcome.error instanceof Unreachable || outcome.error instanceof LoggedOut ? outcome.error : undefined;
    if (!lost) {
      mine.states[index] = outcome;
      heardAt = new Date();
    }
    render();
  }));
  if (view === mine && !paused && !document.hidden) {
    timer = setTimeout(refresh, Math.max(REFRESH_MILLIS, lost ? 0 : performance.now() - began));
  }
}

function render() {
  const { page, states } = view;
  const title = page.title(states[0].data);
  const searchLabel = page.searchLabel?.(states[0].data);
  document.title = `${title} · fluss-lite`;
  setText(byId('title'), title);
  Object.assign(byId('search'), { hidden: !searchLabel, placeholder: searchLabel || '', ariaLabel: searchLabel || '' });
  update(byId('sections'), page.sections.map((section, index) =>
    html('section', { 'data-key': section.path }, content(section, states[index], states.slice(0, index)))));
  showLink();
}

function content(section, { data, error }, earlier) {
  if (data) return section.render(data);
  if (!error) return !lost && note('Loading…');
  const isRepeat = earlier.some((state) => state.error?.message === error.message);
  const title = error instanceof Forbidden ? 'You may not see this' : 'This cannot be shown';
  return !isRepeat && html('div', { class: 'card problem', role: 'alert' }, empty(title, error.message));
}

function showLink() {
  document.body.classList.toggle('lost', Boolean(lost));
  byId('lost').hidden = !lost;
  const age = heardAt ? ` What you see is from ${heardAt.toLocaleTimeString()}.` : '';
  const loggedOut = lost instanceof LoggedOut;
  setText(byId('lost'), lost ? `${lost.message}${age}${paused || loggedOut ? '' : ' Trying again…'}` : '');
  setText(byId('pause'), loggedOut ? 'Logged out' : paused ? 'Paused' : lost ? 'No answer' : 'Live');
  byId('pause').setAttribute('aria-pressed', paused);
}

/** Only on a change, or a screen reader would say it again. */
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

let typing;
byId('search').addEventListener('input', ({ target }) => {
  clearTimeout(typing);
  history.replaceState(null, '', `#/${view.place.path}?${new URLSearchParams({ search: target.value })}`);
  typing = setTimeout(navigate, TYPING_MILLIS);
});

byId('pause').addEventListener('click', () => {
  paused = !paused;
  clearTimeout(timer);
  showLink();
  if (!paused) refresh();
});

byId('sections').addEventListener('click', ({ target }) => {
  if (!target.dataset.lease) return;
  askToDrop(JSON.parse(target.dataset.lease), (...news) => {
    byId('notice').replaceChildren(...news);
    byId('title').focus();
    refresh();
  });
});

document.addEventListener('visibilitychange', () => document.hidden || paused || refresh());
addEventListener('hashchange', navigate);
navigate();
