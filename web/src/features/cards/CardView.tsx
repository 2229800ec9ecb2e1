import type { ComponentType } from "preact";
import { useState } from "preact/hooks";
import { api, path } from "../../api/client";
import type { AnswerCardResponse, Card } from "../../api/schema";
import { LoopBrakeCard } from "../control/LoopBrakeCard";
import { ApprovalCard } from "./ApprovalCard";

export interface CardProps {
  card: Card;
  /** Posts the body of an answer. */
  answer: (body: object) => Promise<void>;
}

const views: Partial<Record<string, ComponentType<CardProps>>> = {
  approval: ApprovalCard,
  loop_brake: LoopBrakeCard,
};

/** A card of any kind, in a bot's timeline or a room's. */
export function CardView({ card }: { card: Card }) {
  // The card closes on the server's answer, without waiting for the event that says the same.
  const [answered, setAnswered] = useState<Card>();
  const answer = async (body: object) =>
    setAnswered((await api.post<AnswerCardResponse>(path`/api/cards/${card.id}/answer`, body)).card);
  const View = views[card.kind ?? ""] ?? ApprovalCard;
  return <View card={card.status === "open" ? (answered ?? card) : card} answer={answer} />;
}
