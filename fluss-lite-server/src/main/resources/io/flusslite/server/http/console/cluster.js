// The overview: health, nodes, and the first tables and leases.

import { exact, plural } from './format.js';
import { leaseList } from './leases.js';
import { badge, card, grid, name, note, preview, tableLink, tile, tiles } from './parts.js';
import { tableList } from './tables.js';

const HEALTH = { offline: ['bad', 'offline'], under_replicated: ['warn', 'under-replicated'], moving: ['', 'moving'] };

export const overviewPage = () => ({
  title: () => 'Overview',
  sections: [
    { path: 'cluster', render: (cluster) => [health(cluster), troubles(cluster), nodes(cluster)] },
    preview('Tables', 'tables', 10, tableList),
    preview('Leases that hold the most', 'leases', 5, leaseList),
  ],
});

function health(cluster) {
  const up = cluster.nodes.filter((node) => node.up).length;
  const down = cluster.nodes.filter((node) => !node.up && !node.decommissioned).length;
  const verdict = cluster.offline > 0 ? ['Partly offline', 'Some buckets serve nothing', 'bad']
    : cluster.under_replicated + down > 0 ? ['Degraded', 'Every bucket has a leader', 'warn']
    : ['Healthy', 'Every copy is in sync', 'good'];
  return tiles(
    tile('Cluster', ...verdict),
    tile('Nodes up', `${up} of ${cluster.nodes.length}`, `Node ${cluster.coordinator} coordinates`, down ? 'warn' : ''),
    tile('Buckets', exact(cluster.buckets), `${exact(cluster.moving)} moving`),
    tile('Under-replicated', exact(cluster.under_replicated), 'Buckets short of a copy', cluster.under_replicated ? 'warn' : ''),
    tile('Offline', exact(cluster.offline), 'Buckets with no leader', cluster.offline ? 'bad' : ''));
}

function nodes(cluster) {
  const state = (node) => [
    node.up ? badge('good', 'up') : badge('bad', 'down'),
    node.id === cluster.coordinator && badge('', 'coordinator'),
    node.id === cluster.self && badge('', 'this node'),
    node.decommissioned && badge('warn', 'decommissioned'),
  ];
  return card('Nodes', null, grid([
    { title: 'Node', cell: (node) => node.id },
    { title: 'Address', cell: (node) => name(node.address) },
    { title: 'State', cell: state },
    { title: 'Leads', numeric: true, cell: (node) => exact(node.leaders) },
    { title: 'Copies', numeric: true, cell: (node) => exact(node.replicas) },
  ], cluster.nodes));
}

function troubles(cluster) {
  const worst = cluster.troubles.slice(0, 10);
  const all = cluster.offline + cluster.under_replicated + cluster.moving;
  const bucket = (trouble) =>
    trouble.partition_id === '0' ? trouble.bucket : `${trouble.bucket} of partition ${trouble.partition_id}`;
  return all > 0 && card('Buckets that are not healthy', note(`${worst.length} of ${plural(all, 'bucket')}`), grid([
    { title: 'Table', cell: (trouble) => tableLink(trouble.table) },
    { title: 'Bucket', cell: bucket },
    { title: 'State', cell: (trouble) => badge(...HEALTH[trouble.health]) },
    { title: 'Waits for node', cell: (trouble) => trouble.waiting_for.join(', ') || '–' },
  ], worst));
}
