// Requests to the local server. A failure throws an error with one sentence for the user.

export class RequestError extends Error {
  // The status is 0 if there was no reply.
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

// `read` is "json" or "blob".
export async function request(path, options, read = "json") {
  let response;
  try {
    response = await fetch(path, options);
    if (response.ok) return await response[read]();
  } catch {
    throw new RequestError("picec does not answer. Is it still running?", 0);
  }
  const body = await response.json().catch(() => ({}));
  throw new RequestError(body.error ?? response.statusText, response.status);
}

export function post(path, value = null, read = "json") {
  const headers = { "Content-Type": "application/json" };
  return request(path, { method: "POST", headers, body: JSON.stringify(value) }, read);
}

export async function picture(path) {
  return createImageBitmap(await request(path, {}, "blob"));
}
