// A spoken conversation through the browser's own speech API. It never listens while it speaks, or it would hear itself.
import { WEB_ADDRESS } from "./bubbles.js";
import { locale } from "./words.js";

/**
 * @typedef {object} Line
 * @property {() => boolean} isWaiting For a reply, so it is not the visitor's turn.
 * @property {(text: string) => void} said
 * @property {() => void} changed
 * @property {(reason: "noMicrophone" | "notHeard") => void} dropped
 */

const Recogniser = window.SpeechRecognition ?? window.webkitSpeechRecognition;
const MICROPHONE_ERRORS = ["not-allowed", "service-not-allowed", "audio-capture"];
const SENTENCE_END = /([.!?]) (?=[\p{Lu}¿¡])/gu;
/** An open microphone that nobody speaks into is closed. */
const MOST_SILENCES = 3;

export const canCall = Boolean(Recogniser && window.speechSynthesis);

export class Call {
  isOn = false;
  /** @type {Recognition | undefined} */
  recognition;
  /** Holding them also keeps Chrome from collecting one before its `end`. */
  #utterances = new Set();
  #silences = 0;
  #line;

  /** @param {Line} line */
  constructor(line) {
    this.#line = line;
  }

  start() {
    this.isOn = true;
    this.#silences = 0;
    // Safari speaks later only if it has first spoken during a tap.
    speechSynthesis.speak(new SpeechSynthesisUtterance(""));
    this.#line.changed();
  }

  /** @param {"noMicrophone" | "notHeard"} [reason] */
  end(reason) {
    if (!this.isOn) return;
    this.isOn = false;
    this.#stopListening();
    this.#utterances.clear();
    speechSynthesis.cancel();
    if (reason) this.#line.dropped(reason);
    this.#line.changed();
  }

  /** @param {import("./conversation.js").Message} message */
  speak({ text, rich }) {
    if (!this.isOn) return;
    this.#stopListening();
    const whole = [rich?.text ?? text, rich?.choices.map(({ label }) => label).join(", ")].join("\n");
    // Some voices stop in the middle of a long utterance.
    for (const sentence of whole.replace(WEB_ADDRESS, "").replace(SENTENCE_END, "$1\n").split("\n")) {
      if (!sentence.trim()) continue;
      const utterance = new SpeechSynthesisUtterance(sentence.trim());
      utterance.lang = locale;
      utterance.onend = utterance.onerror = () => this.#utterances.delete(utterance) && this.#line.changed();
      this.#utterances.add(utterance);
      speechSynthesis.speak(utterance);
    }
  }

  listenIfDue() {
    if (!Recogniser || !this.isOn || this.recognition || this.#utterances.size || this.#line.isWaiting()) return;
    const recognition = (this.recognition = new Recogniser());
    recognition.lang = locale;
    recognition.onresult = ({ results }) => {
      const text = results[0][0].transcript.trim();
      if (!text) return;
      this.#silences = 0;
      this.#stopListening();
      this.#line.said(text);
    };
    recognition.onerror = ({ error }) => {
      if (error !== "no-speech") this.end(MICROPHONE_ERRORS.includes(error) ? "noMicrophone" : "notHeard");
    };
    recognition.onend = () => {
      this.recognition = undefined;
      if (++this.#silences < MOST_SILENCES) this.#line.changed();
      else this.end("notHeard");
    };
    recognition.start();
  }

  #stopListening() {
    if (!this.recognition) return;
    this.recognition.onresult = this.recognition.onerror = this.recognition.onend = null;
    this.recognition.abort();
    this.recognition = undefined;
  }
}
