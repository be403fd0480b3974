/** The ConfigMap, beside the agent, in which all its pods keep what the workloads of one namespace have used. */
export function historyName(sizer: string, namespace: string): string {
  return `${sizer}-history.${namespace}`;
}
