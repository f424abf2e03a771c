// The phone's link to the room. Answers wait in the saved state until the server has them.

const POLL_MS = 2000;

export class Link {
  /** `onChange` is called when the open chapter, the membership or `trouble` changes. */
  constructor(state, save, onChange) {
    const token = Array.from(crypto.getRandomValues(new Uint8Array(16)), byte => byte.toString(16).padStart(2, "0")).join("");
    // The phone makes its own token, so a join whose reply was lost can simply be sent again.
    this.room = state.room ??= { token, nickname: null, chapter: 0, version: 0, answers: {} };
    Object.assign(this, { save, onChange, trouble: "", busy: false });
    save();
    setInterval(() => this.sync(), POLL_MS);
    for (const event of ["online", "visibilitychange"]) addEventListener(event, () => this.sync());
  }

  /** Resolves with the reason if it was refused. */
  async join(code, nickname) {
    const { ok, body } = await this.call("POST", "join", { code, nickname });
    if (!ok) return body.error;
    for (const answer of Object.values(this.room.answers)) answer.sent = false;
    this.update(body, "");
    this.sync();
  }

  /** An answer replaces any earlier one of its name, so sending it twice counts once. */
  answer(name, value) {
    this.room.version = Math.max(this.room.version + 1, Date.now());
    this.room.answers[name] = { value: JSON.parse(JSON.stringify(value)), version: this.room.version, sent: false };
    this.save();
    this.sync();
  }

  async sync() {
    if (this.busy || !this.room.nickname) return;
    this.busy = true;
    let reply, waiting;
    do {
      waiting = Object.entries(this.room.answers).find(([, answer]) => !answer.sent);
      const [name, answer] = waiting ?? [];
      reply = await (waiting ? this.call("PUT", `answers/${name}`, { value: answer.value, version: answer.version }) : this.call("GET", "me"));
      // One that the server can never take must not hold up the others.
      if (waiting && (reply.ok || reply.status === 400)) answer.sent = true;
    } while (waiting && reply.ok);
    this.busy = false;
    if (reply.ok) this.update(reply.body, "");
    else this.update(reply.status === 401 ? { nickname: null } : {}, reply.body.error);
  }

  update(news, trouble) {
    const before = JSON.stringify([this.room.nickname, this.room.chapter, this.trouble]);
    Object.assign(this.room, news);
    this.trouble = trouble;
    this.save();
    if (before !== JSON.stringify([this.room.nickname, this.room.chapter, trouble])) this.onChange();
  }

  async call(method, path, content) {
    const limit = new AbortController(), timer = setTimeout(() => limit.abort(), 8000);
    try {
      const headers = { Authorization: `Bearer ${this.room.token}` };
      const response = await fetch(`api/${path}?room=${document.body.dataset.room}`, { method, headers, body: JSON.stringify(content), signal: limit.signal });
      if (response.status === 410) location.reload(); // Another class has begun at this address.
      return { ok: response.ok, status: response.status, body: await response.json() };
    } catch {
      return { ok: false, body: { error: "No connection. Your work is safe on this device." } };
    } finally {
      clearTimeout(timer);
    }
  }
}
