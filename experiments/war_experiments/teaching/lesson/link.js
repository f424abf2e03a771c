// The phone's link to the room. Answers wait in the saved state until the server has them.
import { callApi } from "../../output/web/api.js";
import { WORDS } from "./script.js";

const POLL_MS = 2000;
const PATIENCE_MS = 8000;
const NEW_CLASS = "?new-class";

function newToken() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export class Link {
  /** `onNews` is called after each exchange with the server. */
  constructor(progress, onNews) {
    Object.assign(this, { progress, onNews, trouble: "", busy: false, placeSent: null });
    // The QR link carries the class's code. Remove it from the URL, or it would outlive the class.
    if (location.hash) this.room.code = location.hash.slice(1);
    if (location.search === NEW_CLASS && !this.room.nickname) this.room.reason = "newClass";
    history.replaceState(history.state, "", location.pathname);
    addEventListener("hashchange", () => location.reload());
    setInterval(() => this.sync(), POLL_MS);
    for (const event of ["online", "visibilitychange"]) addEventListener(event, () => this.sync());
  }

  /**
   * `nickname` is set while the student is in the class, and `asking` while they wait to be let
   * back in. `reason` says why they are outside. `counts` has their system as the class sees it.
   */
  get room() {
    // The phone makes its own token, so a join whose reply was lost can simply be sent again.
    const newcomer = () => ({ token: newToken(), chapter: 0, version: 0, answers: {} });
    return (this.progress.state.room ??= newcomer());
  }

  get hasUnsentAnswers() {
    return Object.values(this.room.answers).some((answer) => !answer.sent);
  }

  /** Resolves with { error, taken } if the server refuses. */
  async join(code, nickname) {
    const reply = await this.call("POST", "join", { code, nickname });
    if (!reply.ok) return reply.body;
    for (const answer of Object.values(this.room.answers)) answer.sent = false;
    this.placeSent = null;
    this.hear(reply);
    this.sync();
  }

  /** Ask the teacher for the place of the student with this nickname. Resolves as `join` does. */
  async askToReturn(code, nickname) {
    const reply = await this.call("POST", "return", { code, nickname });
    if (!reply.ok) return reply.body;
    this.room.asking = true;
    this.progress.save();
    this.onNews();
  }

  /** With a new token, this phone cannot become that student even if the teacher still agrees. */
  stopAsking() {
    this.call("DELETE", "return");
    Object.assign(this.room, { asking: false, token: newToken() });
  }

  /** An answer replaces any earlier answer with the same name, so resending is safe. */
  answer(name, value) {
    const room = this.room;
    room.version = Math.max(room.version + 1, Date.now());
    const copy = JSON.parse(JSON.stringify(value));
    room.answers[name] = { value: copy, version: room.version, sent: false };
    this.progress.save();
    this.sync();
  }

  async sync() {
    const { nickname, reason, asking, token } = this.room;
    const isKnown = nickname || asking || reason === "removed";
    if (this.busy || this.progress.isBehind() || !isKnown) return;
    this.busy = true;
    const reply = await (nickname ? this.exchange() : this.seeIfLetIn());
    this.busy = false;
    // Meanwhile the student may have joined, asked or started again. Then the reply is out of date.
    const now = this.room;
    if (now.token === token && now.nickname === nickname && now.asking === asking) this.hear(reply);
  }

  /** A server that cannot save still opens chapters, so fetch the room's status anyway. */
  async exchange() {
    const reply = await this.sendAll();
    if (reply.status !== 503) return reply;
    return { ...(await this.call("GET", "me")), warning: WORDS.link.cannotSave };
  }

  /** Every reply carries the room's status. Returns the last reply. */
  async sendAll() {
    const room = this.room;
    const tried = new Set();
    const isWaiting = ([, answer]) => !answer.sent && !tried.has(answer);
    while (Object.entries(room.answers).some(isWaiting)) {
      const [name, answer] = Object.entries(room.answers).find(isWaiting);
      tried.add(answer);
      const { value, version } = answer;
      const reply = await this.call("PUT", `answers/${name}`, { value, version });
      // An answer that got 400 can never succeed. An answer that got 403 waits for its chapter.
      if (reply.ok || reply.status === 400) answer.sent = true;
      else if (reply.status !== 403) return reply;
    }
    // The server backs up the place, since browser storage is lost if the address changes.
    const place = { ...this.progress.state, room: { ...room, token: undefined } };
    const text = JSON.stringify(place);
    if (text === this.placeSent) return this.call("GET", "me");
    const reply = await this.call("PUT", "place", { place });
    if (reply.ok || reply.status === 413) this.placeSent = text;
    return reply;
  }

  async seeIfLetIn() {
    const { token, nickname, asking } = this.room;
    const news = await this.call("GET", "me");
    if (!news.ok || !asking) return news;
    const reply = await this.call("GET", "place");
    if (!reply.ok) return reply;
    if (reply.body.place && this.room.token === token) {
      this.progress.replace(reply.body.place);
      Object.assign(this.room, { token, nickname, asking });
    }
    return news;
  }

  hear({ ok, status, body, warning = "" }) {
    const room = this.room;
    if (ok) Object.assign(room, body, { reason: undefined, asking: false });
    if (status === 401 && !body.asking) {
      const lost = room.asking ? "refused" : "replaced";
      const reason = body.removed ? "removed" : lost;
      Object.assign(room, { nickname: undefined, asking: false, reason });
    }
    this.trouble = ok || status === 401 ? warning : body.error;
    this.progress.save();
    this.onNews();
  }

  async call(method, route, content) {
    const path = `${route}?room=${document.body.dataset.room}`;
    const request = { method, path, token: this.room.token, content, patienceMs: PATIENCE_MS };
    try {
      return await callApi(request, readReply);
    } catch {
      return { ok: false, body: { error: WORDS.link.offline } };
    }
  }
}

async function readReply(response) {
  if (response.status === 410) location.replace(NEW_CLASS); // Another class has begun here.
  return { ok: response.ok, status: response.status, body: await response.json() };
}
