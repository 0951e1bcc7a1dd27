import * as z from 'zod';
import type { GoogleApi } from '../google/api.ts';
import { attempt } from '../google/failure.ts';
import { isoTime, SECOND } from '../runtime/clock.ts';

const METRIC = 'discoveryengine.googleapis.com/dataconnector/request_count';
const GROUPS = [
  'resource.labels.location',
  'resource.labels.connector_id',
  'metric.labels.tool_id',
  'metric.labels.response_code',
];

/** Epoch milliseconds, each on a whole second. */
export interface Period {
  from: number;
  to: number;
}

export interface Calls {
  location: string;
  collectionId: string;
  /** Empty when Google did not record it, as is `code`. */
  tool: string;
  code: string;
  count: number;
}

export type Reading = { calls: Calls[]; error?: undefined } | { calls?: undefined; error: string };

const label = z.string().default('');
const labelled = <T extends z.ZodRawShape>(shape: T): z.ZodType<{ labels: z.output<z.ZodObject<T>> }> =>
  z.preprocess((value) => ({ labels: {}, ...(value as object) }), z.object({ labels: z.object(shape) }));

const seriesReply = z
  .object({
    metric: labelled({ tool_id: label, response_code: label }),
    resource: labelled({ location: label, connector_id: label }),
    points: z
      .array(z.object({ value: z.object({ int64Value: z.coerce.number().nonnegative() }) }))
      .default([]),
  })
  .transform(({ metric, resource, points }): Calls => ({
    location: resource.labels.location,
    collectionId: resource.labels.connector_id,
    tool: metric.labels.tool_id,
    code: metric.labels.response_code,
    count: points.reduce((sum, { value }) => sum + value.int64Value, 0),
  }));

const pageReply = z
  .object({
    timeSeries: z.array(seriesReply).default([]),
    executionErrors: z.array(z.unknown()).default([]),
    unreachable: z.array(z.unknown()).default([]),
    nextPageToken: z.string().optional(),
  })
  .transform(({ nextPageToken, ...page }) => ({ items: [page], nextPageToken }));

/** Google does the adding up, so the reply has one point for each store, tool and response code. */
export async function readCalls(
  api: GoogleApi,
  project: string,
  { from, to }: Period,
  origin: string = 'https://monitoring.googleapis.com',
): Promise<Reading> {
  const query = new URLSearchParams({
    filter: `metric.type = "${METRIC}"`,
    'interval.startTime': isoTime(from),
    'interval.endTime': isoTime(to),
    'aggregation.alignmentPeriod': `${(to - from) / SECOND}s`,
    'aggregation.perSeriesAligner': 'ALIGN_SUM',
    'aggregation.crossSeriesReducer': 'REDUCE_SUM',
    pageSize: '10000',
  });
  for (const field of GROUPS) query.append('aggregation.groupByFields', field);
  const url = `${origin}/v3/projects/${encodeURIComponent(project)}/timeSeries?${query.toString()}`;
  const { value: pages, failure } = await attempt(
    api.list({ method: 'GET', url, quotaProject: project }, pageReply),
  );
  if (failure?.httpStatus === 404 && /metric/i.test(failure.message)) return { calls: [] };
  if (failure?.code === 'PermissionDenied')
    return { error: `${failure.message} (roles/monitoring.viewer allows the read)` };
  if (failure) return { error: failure.message };
  // What is missing from a partial answer would pass for unused.
  if (pages.some(({ executionErrors, unreachable }) => executionErrors.length + unreachable.length > 0))
    return { error: 'Cloud Monitoring says that its answer is incomplete' };
  return { calls: pages.flatMap(({ timeSeries }) => timeSeries).filter(({ count }) => count > 0) };
}
