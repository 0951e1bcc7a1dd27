import { setImmediate as nextTurn } from 'node:timers/promises';

/** Settles after the event loop has polled its sockets. One `setImmediate` can fire before it does. */
export const wholeTurn = (): Promise<void> => nextTurn().then(nextTurn);
