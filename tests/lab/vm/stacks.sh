# Run in the guest, after a line that sets `wanted`. Each stack_NAME builds a stack and sets `device`,
# or mounts it on /mnt itself. It is measured as root and as an ordinary user, and then taken down.
export DM_DISABLE_UDEV=1 LVM_SUPPRESS_FD_WARNINGS=1
mkdir -p /etc/lvm /run/lock /run/cryptsetup
echo 'activation { udev_sync = 0 udev_rules = 0 monitoring = 0 } backup { backup = 0 archive = 0 }
devices { obtain_device_list_from_udev = 0 use_devicesfile = 0 filter = ["a|/dev/vd|", "r|.*|"] }
global { thin_check_executable = "" cache_check_executable = "" }' >/etc/lvm/lvm.conf
printf 'root:x:0:0::/:\nnobody:x:65534:65534::/:\n_rpc:x:100:65534::/:\n' >/etc/passwd
cp /work/walprobe /work/try_server /tmp/
chmod 1777 /tmp
modprobe -a crc32c_generic ext4 nvme ahci virtio_scsi virtio_blk sd_mod xhci_pci usb_storage dm_mod

# The drives differ in size, in MiB, which is how they are found. Two paths to one have the same.
drives() {
  local file
  for _ in {1..100}; do
    for file in /sys/block/{nvme?n?,sd*,vd*}/size; do
      [[ -f $file ]] && (($(<"$file") == $1 * 2048)) && file=${file%/size} && echo "/dev/${file##*/}"
    done | grep . && return
    sleep 0.1
  done
}
spares=($(drives 321) $(drives 322) $(drives 323))
overridden() { device=$(drives "$1") && echo 'write through' >"/sys/block/${device##*/}/queue/write_cache"; }
mapped() { dmsetup create "$1" --table "$2" && dmsetup mknodes && device=/dev/mapper/$1; }
volume_group() { vgcreate -q -y lab "${spares[@]}"; }
array() { modprobe -a raid1 raid456 && mdadm --create /dev/md0 --run --assume-clean --level "$1" --raid-devices $(($# - 1)) "${@:2}" && device=/dev/md0; }
make_ext4() { mkfs.ext4 -q -F -b 4096 -J size=4 -E nodiscard,lazy_itable_init=0 -N 2048 "$@"; }

for drive in nvme:301 sata:305 scsi:307 usb:309 virtio:311; do
  eval "stack_${drive%:*}() { device=\$(drives ${drive#*:}); }"
  eval "stack_${drive%:*}_cache_off() { device=\$(drives $((${drive#*:} + 1))); }"
  eval "stack_${drive%:*}_overridden() { overridden ${drive#*:}; }"
done
stack_nvme_4kn() { device=$(drives 303); }
stack_nvme_multipath() { device=$(drives 304); }
stack_nvme_cache_off_nobarrier() { make_ext4 "$(drives 302)" && mount -o nobarrier "$(drives 302)" /mnt; }
stack_nobarrier() { make_ext4 "${spares[0]}" && mount -o nobarrier "${spares[0]}" /mnt; }
stack_honest() { device=$(drives 314); }
stack_partition() { echo , | sfdisk -q "${spares[0]}" && device=${spares[0]}1; }
stack_lvm() { volume_group && lvcreate -q -y -Zn -L 200m -n wal lab && device=/dev/mapper/lab-wal; }
stack_lvm_overridden() { overridden 321 && stack_lvm; }
stack_lvm_thin() {
  modprobe dm_thin_pool && volume_group && lvcreate -q -y -Zn -L 100m -T lab/pool -V 300m -n wal &&
    device=/dev/mapper/lab-wal
}
stack_lvm_thin_nearly_full() {
  stack_lvm_thin && lvcreate -q -y -T lab/pool -V 100m -n filler &&
    dd if=/dev/zero of=/dev/mapper/lab-filler bs=1M count=76 oflag=direct status=none
}
lvm_cached() {
  modprobe -a dm_cache_smq dm_writecache && volume_group && lvcreate -q -y -Zn -L 200m -n wal lab "${spares[0]}" &&
    lvcreate -q -y -Zn -an -L 100m -n fast lab "${spares[1]}" && lvconvert -q -y --cachevol fast "$@" lab/wal &&
    device=/dev/mapper/lab-wal
}
stack_dm_cache() { lvm_cached --type cache --cachemode writeback; }
stack_dm_writecache() { lvm_cached --type writecache; }
stack_raid1() { array 1 "${spares[@]:0:2}"; }
stack_raid5() { array 5 "${spares[@]}"; }
stack_raid1_rebuilding() {
  echo 100 | tee /proc/sys/dev/raid/speed_limit_{min,max} && stack_raid1 && echo repair >/sys/block/md0/md/sync_action
}
stack_crypt() {
  modprobe -a dm_crypt xts ecb aesni_intel && cryptsetup open --type plain -c aes-xts-plain64 -d /dev/urandom "${spares[0]}" secret &&
    dmsetup mknodes && device=/dev/mapper/secret
}
stack_multipath() {
  local paths=($(drives 313))
  modprobe -a dm_multipath dm_round_robin && mapped san "0 600000 multipath 0 0 1 1 round-robin 0 2 1 ${paths[0]} 1 ${paths[1]} 1"
}
stack_linear_on_multipath() { stack_multipath && mapped volume "0 500000 linear $device 0"; }
stack_bcache() {
  modprobe bcache && make-bcache --writeback -B "${spares[0]}" -C "${spares[1]}" &&
    for member in "${spares[@]:0:2}"; do echo "$member" >/sys/fs/bcache/register; done &&
    sleep 1 && device=/dev/bcache0
}
external_journal() {
  mke2fs -q -F -b 4096 -O journal_dev "${spares[1]}" 2048 &&
    mkfs.ext4 -q -F -b 4096 -E nodiscard -N 2048 -J "device=${spares[1]}" "${spares[0]}" && mount "${spares[0]}" /mnt
}
stack_external_journal() { external_journal; }
stack_external_journal_overridden() { overridden 322 && external_journal; }
nfs() {
  if [[ ! -d /export ]]; then
    mkdir /export && make_ext4 "$(drives 314)" && mount "$(drives 314)" /export && touch /etc/exports /var/lib/nfs/{etab,rmtab} &&
      modprobe -a nfsd nfsv4 && mount -t nfsd none /proc/fs/nfsd &&
      exportfs -o rw,sync,fsid=0,no_root_squash,no_subtree_check 127.0.0.1:/export &&
      rpc.mountd -N 2 -N 3 && echo 10 | tee /proc/fs/nfsd/nfsv4{lease,grace}time && rpc.nfsd -N 3 2 || return
  fi
  exportfs -o "rw,sync,fsid=0,${2:-no_root_squash},no_subtree_check" 127.0.0.1:/export && exportfs -f && chmod 777 /export
  /early/mount -t nfs4 -o "vers=4.2,addr=127.0.0.1,clientaddr=127.0.0.1,$1" 127.0.0.1:/ /mnt
}
stack_nfs_hard() { nfs hard; }
stack_nfs_soft() { nfs soft; }
stack_nfs_server() { nfs hard; }
stack_nfs_root_squash_server() { nfs hard root_squash,anonuid=4000; }
stack_nfs_all_squash_server() { nfs hard all_squash,anonuid=4000; }
stack_9p_server() { mkdir -p /work/share/lost+found && mount --bind /work/share /mnt; }
stack_vfat_server() {
  modprobe -a vfat nls_cp437 nls_ascii && /early/mkdosfs "${spares[0]}" && mount -o umask=0 "${spares[0]}" /mnt && mkdir /mnt/lost+found
}
stack_cgroup() {
  local groups=/sys/fs/cgroup
  device=${spares[0]}
  mount -t cgroup2 none $groups && echo +io >$groups/cgroup.subtree_control && mkdir -p $groups/outer/inner &&
    echo "$(<"/sys/block/${device##*/}/dev") wiops=5000" >$groups/outer/io.max && echo $$ >$groups/outer/inner/cgroup.procs
}

take_down() {
  local file
  umount /mnt
  [[ -d /sys/fs/cgroup/outer ]] && echo $$ >/sys/fs/cgroup/cgroup.procs
  [[ -d /sys/block/md0 ]] && mdadm --stop /dev/md0
  for file in /sys/block/bcache0/bcache/stop /sys/fs/bcache/*-*/stop; do [[ -f $file ]] && echo 1 >"$file" && sleep 1; done
  [[ -d /sys/block/dm-0 ]] && dmsetup remove_all && rm -rf /dev/lab
  for file in /sys/block/*/queue/write_cache; do
    [[ $1 == *overridden && ${was[$file]} == 'write back' ]] && echo 'write back' >"$file"
  done
  for file in "${spares[@]}"; do /early/dd if=/dev/zero of="$file" bs=64k count=18 conv=fsync 2>/dev/null; done
  [[ $1 == partition ]] && /early/blockdev --rereadpt "${spares[0]}"
}

declare -A was
for name in "${wanted[@]}"; do
  echo "== $name, at $SECONDS s"
  device=
  if [[ $name == *overridden ]]; then
    for file in /sys/block/*/queue/write_cache; do was[$file]=$(<"$file"); done
  fi
  if "stack_$name" && { [[ -e /mnt/lost+found ]] || { make_ext4 "$device" && mount "$device" /mnt; }; }; then
    chmod 777 /mnt
    run=(/tmp/walprobe run /mnt --probe cache --time 600ms --max-size 16MB --quiet --format json)
    "${run[@]}" >"/work/$name.root.json"
    as_user=(setpriv --reuid 65534 --regid 65534 --clear-groups)
    "${as_user[@]}" "${run[@]}" >"/work/$name.user.json"
    if [[ $name == *_server ]]; then
      "${as_user[@]}" /tmp/try_server "$(printf '%s\n' /usr/lib/postgresql/*/bin | tail -n 1)" /mnt && touch "/work/$name.ran"
      rm -rf /export/data /mnt/data
    fi
  fi
  take_down "$name"
done
