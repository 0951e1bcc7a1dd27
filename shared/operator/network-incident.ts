import type { Alert } from '../alerts/alert.ts';
import { alertStoreOf } from '../decide/incidents.ts';
import { networkIncidents, ONLY } from '../records/fleet.ts';
import { enqueueAlert } from '../records/outbox.ts';
import { getOrEmpty, put } from '../records/records.ts';
import { BLIND_TAG, statuses } from '../records/status.ts';
import { readStores } from '../records/stores.ts';
import { shortDigestOf } from '../runtime/digest.ts';
import type { Instance } from './instance.ts';

const STORES_NAMED = 200;

/** However many stores cannot be judged, our own network is one incident. */
export async function reviseNetworkIncident({ state, clock }: Instance): Promise<void> {
  const [{ value, read }, blind] = await Promise.all([
    getOrEmpty(state, networkIncidents, ONLY),
    state.list(statuses.collection, { tag: BLIND_TAG, limit: STORES_NAMED }),
  ]);
  const open = value.alert;
  const at = Math.floor(clock.now());
  if (open && blind.length === 0) {
    const resolved: Alert = {
      ...open,
      status: 'resolved',
      done: 'It is over.',
      nextStep: 'Nothing.',
      at: Math.max(at, open.at + 1),
    };
    await state.commit([put(networkIncidents, ONLY, {}, read), enqueueAlert(resolved)]);
  }
  const { stores } = await readStores(state, open ? [] : blind.map(({ id }) => id));
  if (stores.length === 0) return;
  const alert: Alert = {
    id: shortDigestOf(['network', at]),
    status: 'firing',
    kind: 'HealthUnknown',
    stores: stores.map(({ intent }) => alertStoreOf(intent)),
    cause: "Every server that the operator tried fails its probe, so the operator's own network is suspect.",
    done: 'Switched nothing off.',
    nextStep:
      "Check the operator's DNS, egress rules and NAT. If the servers really are all down, use `mcpop off`.",
    at,
  };
  await state.commit([put(networkIncidents, ONLY, { alert }, read), enqueueAlert(alert)]);
}
