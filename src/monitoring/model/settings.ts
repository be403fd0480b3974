/** What turns energy into money and emissions. */
export interface EnergyFactors {
  /**
   * The price of a kWh.
   *
   * @default - cost is neither recorded nor shown
   * @minimum 0
   */
  readonly pricePerKwh?: number;

  /**
   * The ISO 4217 code of the price's currency, such as `EUR`.
   *
   * @default - cost is a bare number
   * @pattern ^[A-Z]{3}$
   * @title currency's code
   * @fix write three capital letters, like "EUR"
   */
  readonly currency?: string;

  /**
   * The carbon intensity of the grid, in grams of CO2e for a kWh.
   *
   * @default - emissions are neither recorded nor shown
   * @minimum 0
   */
  readonly gramsCo2ePerKwh?: number;
}

/** What a group of nodes draws for each logical CPU, which on a virtual machine is a vCPU. Power rises in a line between the two. */
export interface PowerCoefficients {
  /**
   * The labels of its nodes. kube-state-metrics must export them, unless the stack has `exporters`.
   *
   * @minProperties 1
   * @keyFormat label-key
   * @format label-value
   * @minLength 1
   */
  readonly nodeLabels: Record<string, string>;

  /**
   * Watts for each CPU of an idle node.
   *
   * @minimum 0
   */
  readonly idleWattsPerCpu: number;

  /**
   * Watts for each CPU of a fully busy node.
   *
   * @exclusiveMinimum 0
   * @maximum 100
   * @fix divide the node's watts by its logical CPUs
   */
  readonly maxWattsPerCpu: number;
}

/** How energy is worked out and accounted for. */
export interface EnergySettings extends EnergyFactors {
  /**
   * The data centre's power usage effectiveness. It multiplies the watts of nodes, pods, namespaces and teams.
   *
   * @default 1
   * @minimum 1
   * @maximum 5
   * @fix write it as a factor, such as 1.4
   */
  readonly pue?: number;

  /**
   * Your own figures for nodes without a meter. A node takes the first entry that matches it.
   *
   * @default - built-in figures for Intel, AMD and Arm
   */
  readonly coefficients?: PowerCoefficients[];

  /**
   * The label that names the team of a pod, or else of its namespace. kube-state-metrics must export it.
   *
   * @default 'team'
   * @format label-key
   */
  readonly teamLabel?: string;
}
