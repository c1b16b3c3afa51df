// Requests to the local server. A failure throws an error with one line for the user.

export async function request(path, options) {
  let response;
  try {
    response = await fetch(path, options);
  } catch {
    throw new Error("the server does not answer; is it still running?");
  }
  if (!response.ok) {
    const body = await response.json().catch(() => ({}));
    throw new Error(body.error ?? response.statusText);
  }
  return response;
}

export function post(path, value = null) {
  const headers = { "Content-Type": "application/json" };
  return request(path, { method: "POST", headers, body: JSON.stringify(value) });
}

export async function picture(source) {
  const image = new Image();
  image.src = source;
  await image.decode();
  return image;
}

export const byId = (id) => document.getElementById(id);
