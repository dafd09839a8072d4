// The token stays in this browser, so that a wall screen survives a restart. No cookie is set, so no other site can act.
const KEY = "wrenfeed-token";

export const token = {
  get: () => localStorage.getItem(KEY),
  set: value => localStorage.setItem(KEY, value),
  clear: () => localStorage.removeItem(KEY),
};

export class Failure extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export async function send(method, path, body) {
  const headers = {Authorization: `Bearer ${token.get()}`, "Content-Type": "application/json"};
  const request = {method, headers, body: body && JSON.stringify(body), signal: AbortSignal.timeout(15000)};
  const response = await fetch(path, request).catch(() => {
    throw new Failure(0, "Wrenfeed is not answering.");
  });
  if (response.ok) return response;
  const error = await response.json().catch(() => ({}));
  throw new Failure(response.status, error.message ?? `Wrenfeed answered ${response.status}.`);
}

export const get = async path => (await send("GET", path)).json();

export async function download(path, name) {
  // With a byte order mark, Excel reads it as UTF-8.
  const file = new Blob(["\ufeff", await (await send("GET", path)).text()], {type: "text/csv"});
  const link = Object.assign(document.createElement("a"), {href: URL.createObjectURL(file), download: name});
  link.click();
  URL.revokeObjectURL(link.href);
}
