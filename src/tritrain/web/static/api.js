// Requests to the server. Their addresses hold the token, as this file's own does.

export const root = new URL("../", import.meta.url);

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }

  /** Whether the same request may work later: the server is away, or its disk is full. */
  get mayPass() {
    return [0, 403, 507].includes(this.status);
  }
}

const AWAY = "tritrain does not answer. If it was stopped, run it again and use the new address.";

async function post(path, body) {
  let response;
  try {
    response = await fetch(new URL(path, root), { method: "POST", body });
  } catch {
    throw new Refusal(AWAY, 0);
  }
  if (response.ok) return response.json();
  const fallback = response.status === 403 ? AWAY : "tritrain met a fault of its own.";
  const { error = fallback } = await response.json().catch(() => ({}));
  throw new Refusal(error, response.status);
}

export const call = (name, fields = {}) => post(`api/${name}`, JSON.stringify(fields));

export const upload = (file) => post(`upload?${new URLSearchParams({ name: file.name })}`, file);
