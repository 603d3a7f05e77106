import { capital } from "../lib/format.js";

/** @type {Record<string, {name: string, icon: string}>} */
const TRIGGERS = {
  api: { name: "API", icon: "uses" },
  schedule: { name: "Schedule", icon: "clock" },
  queue: { name: "SQS", icon: "sqs" },
  event: { name: "EventBridge", icon: "eventbridge" },
  error: { name: "Error handler", icon: "warning" },
};

/** What to call a kind of trigger. The others go by their kind. @param {string} kind */
export const triggerLook = (kind) => TRIGGERS[kind] ?? { name: capital(kind), icon: "bolt" };
