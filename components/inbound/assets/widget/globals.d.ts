// The server writes these two into the script.
declare const RECADO_SETTINGS: {
  chatUrl: string;
  title: string;
  color: string;
  greeting: string | null;
  language: string | null;
  callButton: boolean;
};
declare const RECADO_STYLES: string;

// TypeScript's library lacks speech recognition.
interface Recognition {
  lang: string;
  onresult: ((event: { results: SpeechRecognitionResultList }) => void) | null;
  onerror: ((event: { error: string }) => void) | null;
  onend: (() => void) | null;
  start(): void;
  abort(): void;
}

interface Window {
  SpeechRecognition?: new () => Recognition;
  webkitSpeechRecognition?: new () => Recognition;
}
