import fc from 'fast-check';
import { Webhook } from 'standardwebhooks';
import { messageOf } from '../../shared/alerts/message.ts';
import { requestFor } from '../../shared/alerts/sinks/index.ts';
import { UserError } from '../../shared/runtime/errors.ts';

const url = 'https://hooks.example.com/T0?key=hunter2';
const routingKey = 'R'.repeat(32);
const signingKey = `whsec_${Buffer.from('a key that is long enough').toString('base64')}`;

const alertFor = (name, changes = {}) => ({
  id: `incident-${name}`,
  status: 'firing',
  kind: 'ServerDown',
  stores: [{ name, project: 'acme', app: 'assistant', labels: {} }],
  cause: 'Connection refused',
  done: 'Switched its actions off.',
  nextStep: 'Bring the server back.',
  at: Date.UTC(2027, 0, 2),
  ...changes,
});
const orders = alertFor('orders');
const resolved = { ...orders, status: 'resolved' };
const summary =
  'ServerDown for store orders (app assistant, project acme). Connection refused. Switched its actions off.';

const bodyOf = (type, alerts) => JSON.parse(requestFor({ type }, { url, routingKey }, alerts, 0).body);
const slackTexts = (alerts) => bodyOf('slack', alerts).blocks.map((block) => block.text.text);
function chatTexts(alerts) {
  const { header, sections } = bodyOf('googleChat', alerts).cardsV2[0].card;
  return [header.title, ...sections[0].widgets.map((widget) => widget.textParagraph.text)];
}

describe('a message', () => {
  test('says which store and app, the cause, what we did and the next step', () => {
    const { cause, done, nextStep, id } = orders;
    expect(bodyOf('webhook', [orders])).toEqual({
      id,
      status: 'firing',
      kind: 'ServerDown',
      severity: 'critical',
      stores: ['orders'],
      summary,
      nextStep,
      at: '2027-01-02T00:00:00.000Z',
      incidents: [{ id, stores: ['orders'], project: 'acme', app: 'assistant', cause, done, nextStep }],
    });
  });

  test('says that an incident ended', () => {
    expect(messageOf([resolved]).summary).toMatch(/^ServerDown has ended for store orders/);
  });

  test('for a group is the same in any order, and gives no store the cause of another', () => {
    const billing = alertFor('billing', { cause: 'HTTP 503' });
    const message = messageOf([orders, billing]);
    expect(messageOf([billing, orders])).toEqual(message);
    expect(message.id).not.toBe(messageOf([orders, alertFor('wiki')]).id);
    expect(message.summary).toBe(
      'ServerDown for 2 stores: billing, orders (app assistant, project acme). For billing: HTTP 503. Switched its actions off.',
    );
  });

  test.each([
    ['no alerts', []],
    ['101 alerts', Array(101).fill(orders)],
    ['two statuses', [orders, resolved]],
    ['two kinds', [orders, { ...orders, kind: 'ActionHeld' }]],
  ])('cannot hold %s', (_, alerts) => expect(() => messageOf(alerts)).toThrow(RangeError));
});

describe('a webhook', () => {
  const signed = (alerts, now) => requestFor({ type: 'webhook' }, { url, signingKey }, alerts, now);

  test('verifies as a Standard Webhook, and is unsigned with no key', () => {
    const { body, headers } = signed([alertFor('orders', { cause: 'é 🚨' })], Date.now());
    expect(new Webhook(signingKey).verify(body, headers)).toMatchObject({ id: orders.id });
    expect(Object.keys(requestFor({ type: 'webhook' }, { url }, [orders], 0).headers)).toEqual([
      'content-type',
    ]);
  });

  test('keeps its webhook-id on a retry, and on nothing else', () => {
    const idOf = (alerts, now = 0) => signed(alerts, now).headers['webhook-id'];
    expect(idOf([orders], 60_000)).toBe(idOf([orders]));
    const messages = [[orders], [resolved], [{ ...orders, at: 1 }], [orders, alertFor('wiki')]];
    expect(new Set(messages.map((alerts) => idOf(alerts))).size).toBe(4);
  });
});

describe.each([
  ['Slack', slackTexts],
  ['Google Chat', chatTexts],
])('%s', (_, textsOf) => {
  test('shows the alert, and no next step once it is resolved', () => {
    expect(textsOf([orders])).toEqual([
      '[CRITICAL] ServerDown orders',
      summary,
      `Next step: ${orders.nextStep}`,
    ]);
    expect(textsOf([resolved])).toEqual(['[RESOLVED] ServerDown orders', messageOf([resolved]).summary]);
  });

  test('shows the first of a large group, their shared step once, and counts the rest', () => {
    const texts = textsOf(Array.from({ length: 100 }, (_, n) => alertFor(`s${n}`)));
    expect(texts.filter((text) => text.startsWith('Next step'))).toHaveLength(1);
    expect(texts.at(-1)).toMatch(/^95 more like this/);
  });

  test("keeps a server's mentions and links as text", () => {
    const [, text] = textsOf([alertFor('orders', { cause: '<!channel> <users/all> <a href="x">&lt;' })]);
    expect(text).toContain('&lt;!channel&gt; &lt;users/all&gt; &lt;a href="x"&gt;&amp;lt;');
  });
});

test('PagerDuty gets a trigger and a resolve with one dedup key, at its own URL by default', () => {
  const event = { routing_key: routingKey, dedup_key: orders.id };
  const request = requestFor({ type: 'pagerDuty' }, { routingKey: `${routingKey}\n` }, [orders], 0);
  expect(request.url).toBe('https://events.pagerduty.com/v2/enqueue');
  expect(JSON.parse(request.body)).toMatchObject({
    ...event,
    event_action: 'trigger',
    payload: {
      summary,
      source: 'orders',
      severity: 'critical',
      custom_details: { nextStep: orders.nextStep },
    },
  });
  expect(bodyOf('pagerDuty', [resolved])).toEqual({ ...event, event_action: 'resolve' });
});

test.each([
  [{ type: 'slack' }, {}, /url/],
  [{ type: 'slack' }, { url: 'hunter2' }, /url/],
  [{ type: 'slack' }, { url: `${url}\n${url}` }, /url/],
  [{ type: 'googleChat' }, { url: 'file:///hunter2' }, /url/],
  [{ type: 'webhook' }, { url: 'https://me:hunter2@example.com' }, /password/],
  [{ type: 'webhook' }, { url, signingKey: 'hunter2!' }, /signingKey/],
  [{ type: 'webhook' }, { url, signingKey: '' }, /signingKey/],
  [{ type: 'webhook', signingKey: { env: 'KEY' } }, { url }, /signingKey/],
  [{ type: 'pagerDuty' }, { routingKey: 'hunter2' }, /routingKey/],
  [{ type: 'pagerDuty', url: { env: 'URL' } }, { routingKey }, /url/],
])('%j with %j is refused, and the secret is not repeated', (route, secrets, cause) => {
  const request = () => requestFor(route, secrets, [orders], 0);
  expect(request).toThrow(UserError);
  expect(request).toThrow(cause);
  expect(request).not.toThrow(/hunter2/);
});

test("any alerts stay inside each vendor's limits, with no markup", () => {
  const text = fc
    .tuple(
      fc.constantFrom('&', '<@U1>', '"', '\\', '🚨', '\ud800', '\n', 'a'),
      fc.constantFrom(0, 1, 99, 4000),
    )
    .map(([unit, count]) => unit.repeat(count));
  const stores = fc.array(fc.record({ name: text, project: text, app: text }), { maxLength: 4 });
  const changes = fc.record({ id: text, stores, cause: text, done: text, nextStep: text });
  const property = fc.property(fc.array(changes, { minLength: 1, maxLength: 8 }), (all) => {
    const alerts = all.map((change) => ({ ...orders, ...change }));
    const [title, ...sections] = slackTexts(alerts);
    expect(title.length).toBeLessThanOrEqual(150);
    expect(sections.length).toBeLessThan(50);
    expect(sections.filter(({ length }) => length < 1 || length > 3000)).toEqual([]);
    expect([title, ...sections, ...chatTexts(alerts)].join()).not.toMatch(/[<>]|&(?!amp;|lt;|gt;)/);
    expect(Buffer.byteLength(JSON.stringify(bodyOf('googleChat', alerts)))).toBeLessThanOrEqual(32_000);

    const event = bodyOf('pagerDuty', alerts.slice(0, 1));
    expect(event.dedup_key.length).toBeLessThanOrEqual(255);
    expect(Buffer.byteLength(event.payload.summary)).toBeLessThanOrEqual(1024);
    expect(event.payload.source).not.toBe('');
    expect(Buffer.byteLength(JSON.stringify(event))).toBeLessThan(512_000);
  });
  fc.assert(property, { seed: 2027, numRuns: 100 });
});
