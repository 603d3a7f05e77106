import { ApiError, get, post, route } from "../lib/api.js";

/**
 * Starts a replay. If its answer is lost, the run itself tells whether it began.
 * @param {Run} run @param {ReplayRequest & {execution: number}} request
 */
export async function startReplay(run, request) {
  try {
    await post(route`/runs/${run.id}/replay`, request);
  } catch (error) {
    if (!(error instanceof ApiError) || (error.status > 0 && error.status < 500)) throw error;
    /** @type {Run | null} */
    const now = await get(route`/runs/${run.id}`).catch(() => null);
    if (now && now.executions.length > request.execution) return;
    throw new Error(`${error.message} The replay may have started all the same. Trying again cannot start a second one.`, { cause: error });
  }
}
