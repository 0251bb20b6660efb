// The list of leases, and the question before one is dropped.

import { call, Forbidden, LoggedOut } from './api.js';
import { byId, html } from './dom.js';
import { bytes, exact, plural } from './format.js';
import { badge, card, empty, grid, name, note, paged, tableLink, time } from './parts.js';

const TONES = { open: 'good', stopped: 'warn', pin: '' };

const CONSEQUENCES = {
  open: 'Its job is running, or has crashed. A running job takes a new lease; until then, retention may delete what the job needs to go on or to restore.',
  stopped: 'Its job has stopped. Once retention has deleted what the lease held, the job’s savepoint may no longer restore.',
  pin: 'It pins a savepoint. Once retention has deleted what the pin held, that savepoint may no longer restore.',
};

export const leasesPage = (place) => ({
  title: () => 'Leases',
  searchLabel: () => 'Find a lease, job or table',
  sections: [paged('leases', 50, place, (page) => card(null, null, leaseList(page)))],
});

const key = (lease) => JSON.stringify([lease.name, lease.run]);

export function leaseList(page) {
  if (page.total === 0) {
    return empty('No leases', 'A Flink job takes one when it starts to read, so that what it needs is kept.');
  }
  const tables = (lease) => [
    lease.tables.map((table) => html('div', {}, tableLink(table))),
    lease.table_count > lease.tables.length && note(`and ${lease.table_count - lease.tables.length} more`),
  ];
  const drop = (lease) => html('button', {
    type: 'button', 'data-key': `drop ${key(lease)}`, 'data-lease': JSON.stringify(lease),
    'aria-label': `Drop ${lease.name}/${lease.run}`,
  }, 'Drop…');
  return grid([
    { title: 'Lease', cell: (lease) => [name(lease.name), note(name(lease.run))] },
    { title: 'Owner', cell: (lease) => name(lease.owner) },
    ...(page.items.some((lease) => lease.user) ? [{ title: 'User', cell: (lease) => name(lease.user ?? '–') }] : []),
    { title: 'State', cell: (lease) => badge(TONES[lease.state], lease.state) },
    { title: 'Table', cell: tables },
    { title: 'Only it holds', numeric: true, cell: (l) => [bytes(l.exclusive_bytes), note(plural(l.snapshots, 'snapshot'))] },
    { title: 'Lag', numeric: true, cell: (lease) => exact(lease.lag) },
    { title: 'Expires', numeric: true, cell: (lease) => (lease.expires_at_millis === '0' ? '–' : time(lease.expires_at_millis)) },
    { title: 'Action', numeric: true, cell: drop },
  ], page.items, key);
}

/** Asks, and drops the lease only on a yes. `onDropped` gets what to tell the user. */
export function askToDrop(lease, onDropped) {
  const [dialog, yes, error] = ['confirm', 'confirm-yes', 'confirm-error'].map(byId);
  const id = () => html('strong', {}, name(lease.name), '/', name(lease.run));
  byId('confirm-text').replaceChildren(
    html('p', {}, id(), ` alone holds ${bytes(lease.exclusive_bytes)}, and is ${plural(lease.lag, 'record')} behind.`),
    html('p', {}, `${CONSEQUENCES[lease.state]} This cannot be undone.`));
  error.textContent = '';
  byId('confirm-no').onclick = () => dialog.close();
  yes.onclick = async () => {
    yes.disabled = true;
    try {
      const { count } = await call('leases', { name: lease.name, run: lease.run }, 'DELETE');
      dialog.close();
      onDropped(id(), count > 0 ? ' is dropped.' : ' was gone already.');
    } catch (failure) {
      const refused = failure instanceof Forbidden || failure instanceof LoggedOut;
      error.textContent = `${refused ? 'The lease was not dropped.' : 'The lease may still be there.'} ${failure.message}`;
    } finally {
      yes.disabled = false;
    }
  };
  dialog.showModal();
}
