// A request as people paste it: a query, a line of a log, a flavor, or a saved flavor's name.

import { ApiError } from "./api.js";

/** As the API takes it. A query may be broken over lines. @param {string} pasted */
export function parsedRequest(pasted) {
  const text = pasted.trim();
  if (!text.startsWith("{")) {
    return text.includes("=") ? { query: text.replace(/\s*\n\s*/g, "") } : { flavor: text };
  }
  try {
    return { flavor: JSON.parse(text) };
  } catch (error) {
    throw new ApiError(400, `The flavor is not valid JSON. ${error}`);
  }
}
