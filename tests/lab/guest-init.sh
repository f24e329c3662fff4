#!/usr/bin/env bash
# Makes the guest a node. systemd runs it at each boot, with the guest's folder mounted at /lab.
set -eu
. /lab/settings
exec >>/lab/node.log 2>&1
hostname "$NAME"

modprobe virtio_net
udevadm settle
ip -batch /lab/network
sysctl -qw net.ipv4.ip_forward=1

mkdir -p "$IMAGE_STORE" /opt/programs
mount -t 9p -o trans=virtio,ro,cache=loose,msize=524288 images "$IMAGE_STORE"
mount -t 9p -o trans=virtio,ro,cache=loose,msize=524288 programs /opt/programs
export PATH=$PATH:/opt/programs/bin

# Its own databases, and links to the layers that all nodes share.
if [ ! -d /var/lib/lab/containerd ]; then
  mkdir -p /var/lib/lab
  cp -aT /lab/containerd /var/lib/lab/unfinished
  mv /var/lib/lab/unfinished /var/lib/lab/containerd
fi
cp -r /lab/cni /var/lib/lab/

containerd --config /lab/containerd.toml >>/lab/containerd.log 2>&1 &
kube-proxy --kubeconfig /lab/kubeconfig --proxy-mode nftables --cluster-cidr "$POD_NETWORK" >>/lab/kube-proxy.log 2>&1 &
until ctr version >/dev/null 2>&1; do sleep 0.2; done
until kubelet --config /lab/kubelet.json --kubeconfig /lab/kubeconfig --node-ip "$ADDRESS"; do sleep 1; done
