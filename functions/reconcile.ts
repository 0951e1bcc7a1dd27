import { setFlagsFromString } from 'node:v8';
import { openCloudInstance, StateUnavailable } from '../shared/operator/cloud.ts';
import { reconcileMessage } from '../shared/operator/messages.ts';
import { Reconciler } from '../shared/operator/reconciler.ts';
import { openServices } from '../shared/operator/services.ts';
import { readSettings } from '../shared/runtime/settings.ts';
import { onMessage } from './push.ts';

// Probes make much garbage and keep little. By default V8 lets the heap reach four times what is in use.
setFlagsFromString('--heap-growing-percent=30');

const settings = readSettings(process.env);
const instance = openCloudInstance(settings);
const reconciler = new Reconciler(instance, openServices(settings, {}), { watchEveryMs: 0 });

export const handle = onMessage(reconcileMessage, async (message) => {
  const errors = await reconciler.reconcile(message);
  // Each pass has logged its own error.
  const unwritten = errors.find((error) => error instanceof StateUnavailable);
  if (unwritten) throw unwritten;
  instance.log({
    severity: 'INFO',
    event: 'reconcile',
    message: `Looked at ${message.stores.length} stores`,
    stores: message.stores.length,
  });
});
