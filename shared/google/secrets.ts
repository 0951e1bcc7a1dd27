import * as z from 'zod';
import { digestOf } from '../runtime/digest.ts';
import type { Redactor } from '../runtime/redactor.ts';
import type { Environment } from '../runtime/settings.ts';
import type { SecretRef } from '../spec/secret-ref.ts';
import type { GoogleApi } from './api.ts';
import { attempt, GoogleError } from './failure.ts';

export interface Secret {
  value: string;
  /** Safe to store and show: Secret Manager's numbered version, or a salted hash. */
  version: string;
}

const accessReply = z.object({ name: z.string(), payload: z.object({ data: z.string().default('') }) });

export class Secrets {
  readonly #api: GoogleApi;
  readonly #redactor: Redactor;
  readonly #environment: Environment | undefined;
  readonly #endpoint: string | undefined;

  /** Without `environment`, as in the cloud, `env` references are refused. */
  constructor(api: GoogleApi, redactor: Redactor, from: { environment?: Environment; endpoint?: string }) {
    this.#api = api;
    this.#redactor = redactor;
    this.#environment = from.environment;
    this.#endpoint = from.endpoint;
  }

  async resolve(ref: SecretRef, salt: string = ''): Promise<Secret> {
    const { text, version } =
      'env' in ref ? this.#fromEnvironment(ref.env, salt) : await this.#fromManager(ref.secretManager);
    // `echo secret | gcloud secrets …` leaves a newline that no credential really has.
    const value = text.trim();
    if (!value) throw unusable(`The secret ${version} is empty`);
    this.#redactor.learn(value);
    return { value, version };
  }

  #fromEnvironment(name: string, salt: string): { text: string; version: string } {
    if (!this.#environment) throw unusable(`{env: ${name}} works only in embedded mode`);
    const text = this.#environment[name]?.trim();
    if (!text) throw unusable(`The variable ${name} is not set`);
    return { text, version: `env:${name}@${digestOf([salt, text]).slice(0, 12)}` };
  }

  async #fromManager(name: string): Promise<{ text: string; version: string }> {
    const region = /^projects\/[^/]+\/locations\/([a-z0-9-]+)\//.exec(name)?.[1];
    const origin = this.#endpoint ?? `https://secretmanager${region ? `.${region}.rep` : ''}.googleapis.com`;
    const { value, failure } = await attempt(
      this.#api.call({ method: 'GET', url: `${origin}/v1/${name}:access` }, accessReply),
    );
    if (!failure) return { text: Buffer.from(value.payload.data, 'base64').toString(), version: value.name };
    const message = `Cannot read ${name}: ${failure.message}`;
    throw failure.class === 'transient' ? new GoogleError({ ...failure, message }) : unusable(message);
  }
}

const unusable = (message: string): GoogleError =>
  new GoogleError({ class: 'blocked', code: 'SecretUnavailable', message });
