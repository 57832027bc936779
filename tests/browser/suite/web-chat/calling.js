import assert from "node:assert/strict";
import { it } from "node:test";
import { press } from "../../world.js";
import { HELLO, newChat, openChat, shows, warns } from "./site.js";

/** Stands in for the browser's speech API. An utterance lasts until the test ends it. */
function installSpeech() {
  const speech = (window.speech = { microphone: null, queue: [] });
  window.SpeechRecognition = class {
    start() {
      if (speech.microphone || speech.queue.length) throw new Error("It listens twice, or to itself.");
      speech.microphone = this;
    }
    abort() {
      if (speech.microphone === this) speech.microphone = null;
    }
  };
  speechSynthesis.speak = (utterance) => {
    if (speech.microphone) throw new Error("It speaks into its own microphone.");
    if (utterance.text) speech.queue.push(utterance);
  };
  speechSynthesis.cancel = () => (speech.queue = []);
}

const prepare = (page) => page.addInitScript(installSpeech);
const listening = (page) => page.getByRole("status").getByText("Listening…").waitFor();
const isMicrophoneOpen = (page) => page.evaluate(() => Boolean(window.speech.microphone));

/** Ends one spell of listening, with what was heard or with an error. */
async function microphoneGives(page, outcome) {
  await listening(page);
  await page.evaluate(({ transcript, error }) => {
    const { microphone } = window.speech;
    if (error) microphone.onerror({ error });
    else microphone.onresult({ results: [[{ transcript }]] });
    microphone.abort();
    microphone.onend?.();
  }, outcome);
}

const finishSpeaking = (page) =>
  page.evaluate(() =>
    window.speech.queue.splice(0).map((utterance) => {
      utterance.onend();
      return `${utterance.lang}: ${utterance.text}`;
    }),
  );

export function calling() {
  it("a call listens and speaks in turn, reads out no address, and ends with the chat", async (test) => {
    const chat = await newChat(test);
    const steps = async (page) => {
      await openChat(page);
      await press(page, "Talk by voice");
      const sent = page.waitForRequest((request) => request.postData()?.includes("Good morning"));
      await microphoneGives(page, { transcript: "Good morning" });
      assert.equal((await sent).postDataJSON().spoken, true);
      await shows(page, HELLO);
      assert.deepEqual(await finishSpeaking(page), ["en-GB: Hello!", "en-GB: How can I help you today?"]);

      await listening(page);
      await chat.staffSay("Here is the map: https://example.com/map");
      await shows(page, "Here is the map");
      assert.deepEqual(await finishSpeaking(page), ["en-GB: Here is the map:"]);
      await listening(page);
      await press(page, "Close the chat");
      assert.equal(await isMicrophoneOpen(page), false);
    };
    await chat.visit(steps, { prepare });
  });

  it("a call ends on request, on a denied microphone and on long silence", async (test) => {
    const chat = await newChat(test);
    const steps = async (page) => {
      await openChat(page);
      await press(page, "Talk by voice");
      await listening(page);
      await press(page, "End the call");
      assert.equal(await isMicrophoneOpen(page), false);
      await press(page, "Talk by voice");
      await microphoneGives(page, { error: "not-allowed" });
      await warns(page, "cannot use your microphone");
      await press(page, "Talk by voice");
      for (let silences = 0; silences < 3; silences++) await microphoneGives(page, { error: "no-speech" });
      await warns(page, "could not hear you");
      assert.equal(await isMicrophoneOpen(page), false);
    };
    await chat.visit(steps, { prepare });
  });

  it("there is no call button without the speech API, or when the channel turns it off", async (test) => {
    const hasNoButton = async (page) => {
      await openChat(page);
      await page.getByRole("dialog").waitFor();
      assert.equal(await page.getByRole("button", { name: "Talk by voice" }).count(), 0);
    };
    const removeSpeech = () => (window.SpeechRecognition = window.webkitSpeechRecognition = undefined);
    await (await newChat(test)).visit(hasNoButton, { prepare: (page) => page.addInitScript(removeSpeech) });
    await (await newChat(test, { call_button: false })).visit(hasNoButton, { prepare });
  });
}
