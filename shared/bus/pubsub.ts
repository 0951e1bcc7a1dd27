// The package's index would also load its subscriber, schemas and tracing, on every cold start.
import { PublisherClient } from '@google-cloud/pubsub/build/src/v1/publisher_client.js';
import { CloudClient } from '../google/cloud-client.ts';
import type { Bus } from './bus.ts';

const MAX_MESSAGES_PER_REQUEST = 1000;

export function openPubSubBus({ project, accessToken }: { project: string; accessToken?: string }): Bus {
  const publisher = new CloudClient({
    name: `Pub/Sub in project ${project}`,
    emulatorSetting: 'PUBSUB_EMULATOR_HOST',
    accessToken,
    create: (options) => new PublisherClient({ ...options, projectId: project }),
  });

  return {
    async publish(topic, messages) {
      const unsent = messages.map((message) => ({ data: Buffer.from(JSON.stringify(message)) }));
      const sending: Promise<unknown>[] = [];
      while (unsent.length > 0) {
        const request = {
          topic: `projects/${project}/topics/${topic}`,
          messages: unsent.splice(0, MAX_MESSAGES_PER_REQUEST),
        };
        sending.push(publisher.call((client, options) => client.publish(request, options)));
      }
      // A function's CPU stops with its response, so one failure must not leave the rest in flight.
      await Promise.allSettled(sending);
      await Promise.all(sending);
    },
    close: () => publisher.close(),
  };
}
