import ipaddr from 'ipaddr.js';

type Address = ipaddr.IPv4 | ipaddr.IPv6;
type Reach = 'public' | 'private' | 'loopback' | 'never';

/** We declined to make a request. Nothing was sent, and trying again will not help. */
export class RequestRefusedError extends Error {
  override name = 'RequestRefusedError';
  readonly remedy: string;

  constructor(message: string, remedy: string) {
    super(message);
    this.remedy = remedy;
  }
}

/** The metadata services that lie outside link-local: Alibaba, Oracle, Azure, AWS and Google. */
const METADATA = [
  '100.100.100.200/32',
  '192.0.0.192/32',
  '168.63.129.16/32',
  'fd00:ec2::/32',
  'fd20:ce::254/128',
].map((range) => ipaddr.parseCIDR(range));

/** IPv6 ranges that carry an IPv4 address, and its first byte: mapped, compatible, SIIT, NAT64, 6to4. */
const CARRIERS = Object.entries({
  '::ffff:0:0/96': 12,
  '::/96': 12,
  '::ffff:0:0:0/96': 12,
  '64:ff9b::/96': 12,
  '2002::/16': 2,
}).map(([range, offset]) => ({ range: ipaddr.parseCIDR(range), offset }));

const REACH_OF_RANGE: Partial<Record<string, Reach>> = {
  unicast: 'public',
  loopback: 'loopback',
  private: 'private',
  uniqueLocal: 'private',
  carrierGradeNat: 'private',
  // Virtual private clouds may use these for their subnets.
  reserved: 'private',
};

const within = (address: Address, range: [Address, number]): boolean =>
  address.kind() === range[0].kind() && address.match(range);

function reachOf(address: Address): Reach {
  if (METADATA.some((range) => within(address, range))) return 'never';
  const carrier = CARRIERS.find(({ range }) => within(address, range));
  if (!carrier || address.range() === 'loopback') return REACH_OF_RANGE[address.range()] ?? 'never';
  const carried = reachOf(
    ipaddr.fromByteArray(address.toByteArray().slice(carrier.offset, carrier.offset + 4)),
  );
  // Only the mapped form stays on this machine. The others go through a gateway.
  return carried === 'loopback' && address.range() !== 'ipv4Mapped' ? 'never' : carried;
}

/** Throws unless a request to `url` may go to `address`. Messages leave out the path, which may be a secret. */
export function assertAllowed(url: URL, address: string, allowPrivate: boolean): void {
  const reach = reachOf(ipaddr.parse(address));
  const subject = url.hostname.includes(address) ? address : `${url.hostname} (${address})`;
  if (reach === 'never') {
    throw new RequestRefusedError(
      `${subject} is a link-local, cloud metadata or other special address`,
      'Use another address: no setting allows this one.',
    );
  }
  if (url.protocol === 'http:' && reach !== 'loopback') {
    throw new RequestRefusedError(`${subject} would be reached over plain http`, 'Use an https URL.');
  }
  if (reach !== 'public' && !allowPrivate) {
    throw new RequestRefusedError(
      `${subject} is a ${reach} address`,
      'Set MCPOP_ALLOW_PRIVATE=true if mcpop is meant to reach it.',
    );
  }
}

/** The address that a URL gives in place of a host name, if it does. */
export function literalAddressOf(url: URL): string | undefined {
  const host = url.hostname.replace(/^\[|\]$/g, '');
  return ipaddr.isValid(host) ? host : undefined;
}

export function assertWebUrl({ protocol }: URL): void {
  if (protocol !== 'https:' && protocol !== 'http:') {
    throw new RequestRefusedError('the URL is neither https nor http', 'Use an https URL.');
  }
}

/** As much of the rule as can be applied without looking a name up. */
export function assertUrlAllowed(url: URL, allowPrivate: boolean): void {
  assertWebUrl(url);
  const address = literalAddressOf(url);
  if (address) assertAllowed(url, address, allowPrivate);
}
