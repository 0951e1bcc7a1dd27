import { X509Certificate } from 'node:crypto';
import { lookup } from 'node:dns/promises';
import { connect, isIP, type LookupFunction, type Socket } from 'node:net';
import { connect as connectTls, createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import { SECOND } from '../runtime/clock.ts';
import { RequestRefusedError } from './address-rule.ts';

export type Resolve = (hostname: string) => Promise<string[]>;

export interface Destination {
  origin: URL;
  /** All have passed the address rule. The host's name must not be looked up again. */
  addresses: string[];
  trust: SecureContext;
}

/** The socket may still be connecting. */
export type Dial = (destination: Destination) => Promise<Socket>;

const lookups = new Map<string, Promise<string[]>>();

/** Look-ups run on a few threads, so a name that hangs is given only one of them. */
export const systemResolve: Resolve = (hostname) => {
  const pending =
    lookups.get(hostname) ??
    lookup(hostname, { all: true })
      .then((found) => found.map(({ address }) => address))
      .finally(() => lookups.delete(hostname));
  lookups.set(hostname, pending);
  return pending;
};

/** No TLS session is resumed, since that would hide a certificate that has since expired. */
export const systemDial: Dial = async ({ origin, addresses, trust }) => {
  const found = addresses.map((address) => ({ address, family: isIP(address) }));
  const host = origin.hostname.replace(/^\[|\]$/g, '');
  const isSecure = origin.protocol === 'https:';
  const options = {
    host,
    port: Number(origin.port) || (isSecure ? 443 : 80),
    autoSelectFamily: true,
    autoSelectFamilyAttemptTimeout: SECOND,
    lookup: ((_hostname, _options, done) => process.nextTick(done, null, found)) satisfies LookupFunction,
  };
  const socket = isSecure
    ? connectTls({ ...options, secureContext: trust, servername: isIP(host) ? undefined : host })
    : connect(options);
  return socket.setNoDelay();
};

/** Node takes a bundle that holds no certificate, and then blames every server. */
export function trustIn(caBundle: string | undefined): SecureContext {
  try {
    if (caBundle) new X509Certificate(caBundle);
  } catch {
    throw new RequestRefusedError(
      'the CA bundle holds no readable certificate',
      'Give the certificates themselves, as PEM text.',
    );
  }
  return createSecureContext({ ca: caBundle });
}

/** For a private server's identity provider, which may well be a public one. */
export const withPublicAuthorities = (caBundle: string): string => [caBundle, ...rootCertificates].join('\n');
