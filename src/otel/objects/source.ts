import { ApiObjectMetadata } from 'cdk8s';
import { Autoscaling } from '../../autoscaling/autoscaling';
import { Identity } from '../../cluster/identity';
import { Manifest } from '../../kube/manifest';
import { Container, PodSpec } from '../../kube/shapes';
import { UpdateStrategy } from '../../workload/update-strategy';
import { FragmentFactory } from '../model/fragment';
import { CollectorSpec } from '../model/spec';

/** Fields of a plain workload that go over ours. Containers, pull secrets and arguments go after ours. */
export interface WorkloadFields {
  readonly spec?: object;
  readonly pod?: Partial<PodSpec>;
  readonly container?: Partial<Container>;
}

/** All that a collector is made from, whether props or a file said it. */
export interface CollectorSource {
  readonly spec: CollectorSpec;
  readonly identity: Identity;

  /** That of the custom resource. The operator copies its labels and annotations to the pods. */
  readonly metadata: ApiObjectMetadata;
  readonly fragments?: readonly FragmentFactory[];
  readonly makesAccount?: boolean;
  readonly aliasServiceName?: string;
  readonly strategy?: UpdateStrategy;
  readonly autoscaling?: Autoscaling;
  readonly workloadFields?: WorkloadFields;

  /** What already decides the number of replicas, for messages. */
  readonly scaledBy?: string;

  /** The other objects of its file, and those among them that take the place of ours. */
  readonly others?: readonly Manifest[];
  readonly autoscaler?: Manifest;
  readonly serviceAccount?: Manifest;
  readonly aliasService?: Manifest;
  readonly monitor?: Manifest;
}
