// Drives the PIIX3 IDE controller of Bochs's i440FX chipset, by polling.
#include "harness/runner/bochs/disk.h"

#include "harness/runner/bochs/ports.h"

enum { PCI_ADDRESS = 0xcf8, PCI_DATA = 0xcfc, PCI_COMMAND = 0x04, PCI_BAR4 = 0x20 };
enum { PCI_PORTS_AND_DMA = 0x5 };

enum { ATA_COUNT = 0x1f2, ATA_LBA_LOW, ATA_LBA_MIDDLE, ATA_LBA_HIGH, ATA_DEVICE, ATA_COMMAND };
enum { ATA_MASTER_BY_LBA = 0xe0, ATA_READ_DMA = 0xc8, ATA_WRITE_DMA = 0xca, SECTOR_BYTES = 512 };

// Any free ports would do: with no BIOS, assigning them falls to us.
enum { DMA_COMMAND = 0xc000, DMA_STATUS = 0xc002, DMA_REGIONS = 0xc004 };
enum { DMA_START = 0x1, DMA_TO_MEMORY = 0x8, DMA_ACTIVE = 0x1, DMA_LAST_REGION = 0x8000 };

static void configure(uint32_t offset, uint32_t value) {
  const uint32_t device_1_function_1 = 0x80000900;
  port_write32(PCI_ADDRESS, device_1_function_1 | offset);
  port_write32(PCI_DATA, value);
}

void disk_start(void) {
  configure(PCI_BAR4, DMA_COMMAND | 1);
  configure(PCI_COMMAND, PCI_PORTS_AND_DMA);
}

static void transfer(uintptr_t address, size_t bytes, uint8_t command, uint8_t direction) {
  static volatile struct {
    _Alignas(8) uint32_t address;
    uint16_t bytes; // 0 is 64 KiB
    uint16_t flags;
  } region;
  const size_t sectors = (bytes + SECTOR_BYTES - 1) / SECTOR_BYTES;
  region.address = (uint32_t)address;
  region.bytes = (uint16_t)(sectors * SECTOR_BYTES);
  region.flags = DMA_LAST_REGION;
  port_write32(DMA_REGIONS, (uint32_t)(uintptr_t)&region);

  port_write8(ATA_DEVICE, ATA_MASTER_BY_LBA);
  port_write8(ATA_COUNT, (uint8_t)sectors);
  port_write8(ATA_LBA_LOW, 0);
  port_write8(ATA_LBA_MIDDLE, 0);
  port_write8(ATA_LBA_HIGH, 0);
  port_write8(ATA_COMMAND, command);

  port_write8(DMA_COMMAND, direction | DMA_START);
  while (port_read8(DMA_STATUS) & DMA_ACTIVE) {
  }
  port_write8(DMA_COMMAND, 0);
}

void disk_read(void *memory, size_t bytes) {
  transfer((uintptr_t)memory, bytes, ATA_READ_DMA, DMA_TO_MEMORY);
}

void disk_write(const void *memory, size_t bytes) {
  transfer((uintptr_t)memory, bytes, ATA_WRITE_DMA, 0);
}
