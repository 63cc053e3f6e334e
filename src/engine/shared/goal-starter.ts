export interface GoalOrder {
  /** As they would follow /goal. */
  flags: string;
  objective: string;
  /** The user's line. */
  typed: string;
}

/** What the oracle needs from the goal. */
export interface GoalStarter {
  /** Whether the text starts with one of the flags of /goal. */
  startsWithFlag(text: string): Promise<boolean>;
  /** Starts a goal as /goal would, or tells the user why not and gives `typed` back to the editor. */
  start(order: GoalOrder): Promise<void>;
}
