import { type Answer, type Question, QUESTIONS } from './questions.ts';

/** Ends one experiment with no answer. Its message says why. */
export class NotTested extends Error {
  override name = 'NotTested';
}

export interface Result {
  id: Question;
  question: string;
  /** Null when it was not tested, and then `meaning` says why. */
  answer: string | null;
  meaning: string;
}

export class Results {
  readonly #results = new Map<Question, Pick<Result, 'answer' | 'meaning'>>();

  answer<Q extends Question>(id: Q, answer: Answer<Q>): void {
    const means: Record<string, string> = QUESTIONS[id].means;
    this.#results.set(id, { answer, meaning: means[answer] ?? '' });
  }

  skip(id: Question, why: string): void {
    this.#results.set(id, { answer: null, meaning: why });
  }

  answerTo(id: Question): string | null | undefined {
    return this.#results.get(id)?.answer;
  }

  list(): Result[] {
    return (Object.keys(QUESTIONS) as Question[]).map((id) => ({
      id,
      question: QUESTIONS[id].asks,
      ...(this.#results.get(id) ?? { answer: null, meaning: 'The check ended before this.' }),
    }));
  }
}
