import type { ComponentType } from "preact";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import type { AnswerCardRequest, Card } from "../../api/schema";
import { AccessCard } from "../access/AccessCard";
import { LoopBrakeCard } from "../control/LoopBrakeCard";
import { GuestRequestCard } from "../guests/GuestRequestCard";
import { ApprovalCard } from "./ApprovalCard";
import type { CardProps } from "./CardFrame";
import { QuestionCard } from "./QuestionCard";
import { SecretCard } from "./SecretCard";
import { allowedHere } from "./store";

const views: Partial<Record<string, ComponentType<CardProps>>> = {
  approval: ApprovalCard,
  guest_request: GuestRequestCard,
  loop_brake: LoopBrakeCard,
  question: QuestionCard,
  secret: SecretCard,
};

/** A card of any kind, in a bot's timeline or a room's. */
export function CardView({ card }: { card: Card }) {
  // The card closes on the server's answer, without waiting for the event that says the same.
  const [answered, setAnswered] = useState<Card>();
  const path = { cardId: card.id };
  async function answer(body: AnswerCardRequest) {
    if (body.choice === "allow") allowedHere.add(card.id);
    const response = await api.post("/api/cards/{cardId}/answer", { path, body: { ...body, via: "web" } });
    setAnswered(response.card);
  }
  const reread = async () => setAnswered((await api.get("/api/cards/{cardId}", { path })).card);
  const View = card.wanted ? AccessCard : (views[card.kind ?? ""] ?? ApprovalCard);
  return <View card={card.status === "open" ? (answered ?? card) : card} answer={answer} reread={reread} />;
}
